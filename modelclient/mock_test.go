package modelclient

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

const (
	mockOpenAIKey = "sk-mock/0123456789abcdef"
	mockGeminiKey = "gemini-mock-9876543210"
)

var (
	mockEnv = envOf("OPENAI_API_KEY", mockOpenAIKey, "GEMINI_API_KEY", mockGeminiKey)
	hello   = Request{Messages: []Message{{Role: RoleUser, Content: "hello"}}}
)

func envOf(pairs ...string) func(string) string {
	env := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		env[pairs[i]] = pairs[i+1]
	}
	return func(name string) string { return env[name] }
}

// A mock is a model server that plays its handlers in order and then repeats
// the last.
type mock struct {
	*httptest.Server
	slept []time.Duration // the waits that its clients would have made

	mu       sync.Mutex
	requests []mockRequest
}

type mockRequest struct{ uri, authorization, body string }

func startMock(t *testing.T, handlers ...http.HandlerFunc) *mock {
	t.Helper()
	m := &mock{}
	serve := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		m.requests = append(m.requests, mockRequest{
			uri:           r.RequestURI,
			authorization: r.Header.Get("Authorization"),
			body:          string(body),
		})
		handle := handlers[min(len(m.requests), len(handlers))-1]
		m.mu.Unlock()
		handle(w, r)
	}
	m.Server = httptest.NewServer(http.HandlerFunc(serve))
	t.Cleanup(m.Close)
	return m
}

func (m *mock) received() []mockRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

func (m *mock) client(t *testing.T, spec string) *httpClient {
	t.Helper()
	return m.clientWith(t, spec, Options{URL: m.URL, Getenv: mockEnv})
}

func (m *mock) clientWith(t *testing.T, spec string, opts Options) *httpClient {
	t.Helper()
	client, err := New(spec, opts)
	if err != nil {
		t.Fatal(err)
	}
	c := client.(*httpClient)
	c.sleep = func(_ context.Context, d time.Duration) { m.slept = append(m.slept, d) }
	return c
}

// wantSent compares one field of the latest request, or with "" all of it.
func (m *mock) wantSent(t *testing.T, field, want string) {
	t.Helper()
	requests := m.received()
	var got, wanted any
	if err := json.Unmarshal([]byte(requests[len(requests)-1].body), &got); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatal(err)
	}
	if field != "" {
		got = got.(map[string]any)[field]
	}
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("request %s (-want +got):\n%s", field, diff)
	}
}

func respond(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// says answers with an assistant's message, in the dialect that was spoken.
func says(message string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body := `{"choices":[{"finish_reason":"stop","message":` + message + `}]}`
		if strings.HasSuffix(r.URL.Path, "/api/chat") {
			body = `{"done":true,"done_reason":"stop","message":` + message + `}`
		}
		respond(http.StatusOK, body)(w, r)
	}
}

func mustComplete(t *testing.T, c Client, req Request) Message {
	t.Helper()
	reply, err := c.Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// mustFail checks what every error of Complete promises, and returns its text.
func mustFail(t *testing.T, c *httpClient, wantUnavailable bool, mentions ...string) string {
	t.Helper()
	reply, err := c.Complete(t.Context(), hello)
	if err == nil || reply.Content != "" || reply.ToolCalls != nil {
		t.Fatalf("got %.200v, %v; want only an error", reply, err)
	}
	text := err.Error()
	if got := errors.Is(err, ErrUnavailable); got != wantUnavailable {
		t.Errorf("Is(%q, ErrUnavailable) = %v", text, got)
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) ||
		len(text) > 1200 {
		t.Errorf("%.2000q is not one short, clean line", text)
	}
	for _, want := range append(mentions, c.url.Host) {
		if !strings.Contains(text, want) {
			t.Errorf("%q does not mention %q", text, want)
		}
	}
	return text
}
