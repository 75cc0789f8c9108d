package modelclient

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// A failureCase is an answer that must fail at once, with no retry.
type failureCase struct {
	name        string
	status      int
	body        string
	unavailable bool
	want        string
}

func testFailures(t *testing.T, spec string, cases []failureCase) {
	t.Helper()
	for _, tt := range cases {
		t.Run(tt.name, func(t *testing.T) {
			m := startMock(t, respond(tt.status, tt.body))
			mustFail(t, m.client(t, spec), tt.unavailable, tt.want)
			if n := len(m.received()); n != 1 {
				t.Errorf("made %d requests, want 1", n)
			}
		})
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestTransportFaultsAreRetried(t *testing.T) {
	for name, tt := range map[string]struct {
		fault http.HandlerFunc
		wait  time.Duration
	}{
		"dropped connection": {hangUp, firstBackoff},
		"half a body":        {respond(200, `{"cho`, "Content-Length", "99"), firstBackoff},
		"bad gateway":        {respond(502, "<html>"), firstBackoff},
		"full queue":         {respond(503, `{"error":"server busy"}`), firstBackoff},
		"Retry-After":        {respond(429, "", "Retry-After", "7"), 7 * time.Second},
		"bad Retry-After":    {respond(429, "", "Retry-After", "-7"), firstBackoff},
		"retryDelay": {
			fault: respond(429, `[{"error":{"details":[{"retryDelay": "2.5s"}]}}]`),
			wait:  2500 * time.Millisecond,
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := startMock(t, tt.fault, says(`{"content":"hi"}`))
			reply := mustComplete(t, m.client(t, "gemini:m"), hello)
			if reply.Content != "hi" || !slices.Equal(m.slept, []time.Duration{tt.wait}) {
				t.Errorf("got %q after waits of %v, want one of %v",
					reply.Content, m.slept, tt.wait)
			}
			if requests := m.received(); requests[0] != requests[1] {
				t.Errorf("the retry differs: %+v", requests)
			}
		})
	}
}

func TestRetryAfterAsADate(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	header := http.Header{"Retry-After": {now.Add(time.Minute).Format(http.TimeFormat)}}
	if got := requestedDelay(header, nil, now); got != time.Minute {
		t.Errorf("delay = %v, want 1m", got)
	}
}

func TestRetriesAreBounded(t *testing.T) {
	m := startMock(t, respond(503, `{"error":"server busy"}`))
	mustFail(t, m.client(t, "ollama:m"), true, "server busy (3 attempts)")
	want := []time.Duration{time.Second / 2, time.Second}
	if len(m.received()) != 3 || !slices.Equal(m.slept, want) {
		t.Errorf("made %d requests with waits of %v, want 3 with %v",
			len(m.received()), m.slept, want)
	}
}

func TestUnreachableServer(t *testing.T) {
	m := startMock(t, hangUp)
	mustFail(t, m.client(t, "ollama:m"), true, "cannot reach", "ollama serve", "--model-url")
}

func TestNoWaitPastTheDeadline(t *testing.T) {
	m := startMock(t, respond(429, "", "Retry-After", "3600"))
	mustFail(t, m.client(t, "openai:m"), true, "1h0m0s would pass --model-timeout")
	if len(m.slept) != 0 {
		t.Errorf("waited %v", m.slept)
	}
}

// slowBusyServer takes its time over each 503. It needs no socket, so it can
// run on synctest's clock.
type slowBusyServer time.Duration

func (d slowBusyServer) RoundTrip(r *http.Request) (*http.Response, error) {
	sleepContext(r.Context(), time.Duration(d))
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody}, nil
}

func slowBusyClient(t *testing.T, perAttempt time.Duration) *httpClient {
	t.Helper()
	client, err := New("ollama:m", Options{URL: "model.invalid", Getenv: envOf()})
	if err != nil {
		t.Fatal(err)
	}
	c := client.(*httpClient)
	c.http.Transport = slowBusyServer(perAttempt)
	return c
}

func TestDeadlineCoversTheRetries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := slowBusyClient(t, 100*time.Second)
		mustFail(t, c, false, "timed out after 3m0s", "--model-timeout")
	})
}

func TestDeadlineCoversTheBody(t *testing.T) {
	m := startMock(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	opts := Options{URL: m.URL, Timeout: 20 * time.Millisecond, Getenv: envOf()}
	c := m.clientWith(t, "ollama:m", opts)
	mustFail(t, c, false, "timed out after 20ms")
}

func TestCancellation(t *testing.T) {
	for name, perAttempt := range map[string]time.Duration{
		"in a request": time.Minute,
		"in a wait":    0,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				time.AfterFunc(firstBackoff/2, cancel)
				_, err := slowBusyClient(t, perAttempt).Complete(ctx, hello)
				if !errors.Is(err, context.Canceled) || errors.Is(err, ErrUnavailable) {
					t.Errorf("got %v, want only context.Canceled", err)
				}
			})
		})
	}
}
