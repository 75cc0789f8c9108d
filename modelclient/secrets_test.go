package modelclient

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func TestEachKeyGoesOnlyToItsOwnProvider(t *testing.T) {
	for _, tt := range []struct {
		spec string
		env  func(string) string
		want string
	}{
		{"openai:m", mockEnv, "Bearer " + mockOpenAIKey},
		{"gemini:m", mockEnv, "Bearer " + mockGeminiKey},
		{"ollama:m", mockEnv, ""},
		{"openai:local", envOf(), ""},
	} {
		m := startMock(t, says(`{}`))
		mustComplete(t, m.clientWith(t, tt.spec, Options{URL: m.URL, Getenv: tt.env}), hello)
		if got := m.received()[0].authorization; got != tt.want {
			t.Errorf("%s: Authorization = %q, want %q", tt.spec, got, tt.want)
		}
	}
}

func TestEchoedKeysReachNoError(t *testing.T) {
	for name, tt := range map[string]struct {
		handler     http.HandlerFunc
		unavailable bool
	}{
		"in a message": {
			handler: respond(500, `{"error":{"message":"bad `+mockOpenAIKey+`"}}`),
		},
		"in a retry": {
			handler:     respond(503, "Bearer "+mockOpenAIKey),
			unavailable: true,
		},
		"JSON-escaped": {
			handler: respond(500, `{"detail":["`+strings.ReplaceAll(mockOpenAIKey, "/", `\/`)+`"]}`),
		},
		"URL-escaped": {
			handler: respond(500, url.QueryEscape(mockOpenAIKey)),
		},
		"across the cut": {
			handler: respond(500, strings.Repeat("a", maxQuoteRunes-10)+mockOpenAIKey),
		},
		"partly masked": {
			handler:     respond(401, `{"error":{"message":"Incorrect: sk-mock***cdef"}}`),
			unavailable: true,
		},
		"in the reply": {
			handler: says(`{"content":"` + mockOpenAIKey + `"}`),
		},
		"in an argument": {
			handler: says(`{"tool_calls":[{"function":{"arguments":{"k":"` + mockOpenAIKey + `"}}}]}`),
		},
		"in a bad header": {
			handler:     respond(200, "", "Transfer-Encoding", mockOpenAIKey),
			unavailable: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := mustFail(t, startMock(t, tt.handler).client(t, "openai:m"), tt.unavailable)
			if strings.Contains(text, "sk-mock") {
				t.Errorf("%q holds the key", text)
			}
		})
	}
}

func TestAPlaceholderKeyDoesNotSpoilReplies(t *testing.T) {
	m := startMock(t, says(`{"content":"none"}`))
	c := m.clientWith(t, "openai:m", Options{URL: m.URL, Getenv: envOf("OPENAI_API_KEY", "none")})
	if got := mustComplete(t, c, hello).Content; got != "none" {
		t.Errorf("content = %q", got)
	}
}

func TestCredentialsInTheURLReachNoError(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		parts := []string{r.RequestURI, r.FormValue("key"), r.Header.Get("Authorization"), password}
		respond(404, strings.Join(parts, " "))(w, r)
	}
	for _, handler := range []http.HandlerFunc{echo, hangUp} {
		m := startMock(t, handler)
		address := "http://me:hunter2@" + m.Listener.Addr().String() + "/v1?key=sesame%2B1"
		c := m.clientWith(t, "openai:m", Options{URL: address, Getenv: envOf()})
		text := mustFail(t, c, true)
		basic := strings.TrimPrefix(m.received()[0].authorization, "Basic ")
		for _, secret := range []string{"hunter2", "sesame", basic} {
			if strings.Contains(text, secret) {
				t.Errorf("%q holds %q", text, secret)
			}
		}
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	elsewhere := startMock(t, says(`{}`))
	m := startMock(t, respond(307, "", "Location", elsewhere.URL))
	mustFail(t, m.client(t, "gemini:m"), true, "redirects are not followed")
	if got := elsewhere.received(); len(got) != 0 {
		t.Errorf("the other server received %+v", got)
	}
}

func TestTLSMistakesAreNotRetried(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(says(`{}`))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()

	m := startMock(t, says(`{}`))
	for address, fix := range map[string]string{
		untrusted.URL: "SSL_CERT_FILE",
		strings.Replace(m.URL, "http", "https", 1): "with http://",
	} {
		mustFail(t, m.clientWith(t, "openai:m", Options{URL: address, Getenv: mockEnv}), true, fix)
	}
	if len(m.slept) != 0 {
		t.Errorf("waited %v", m.slept)
	}
}

func TestAServersWordsAreCleanedAndCut(t *testing.T) {
	body := "one\r\ntwo\x1b\u202e\u2028three\xff" + strings.Repeat("é", 5000)
	m := startMock(t, respond(500, body))
	c := m.client(t, "ollama:m")
	mustFail(t, c, false, "one two three\uFFFDé", "é...; see the server's log")
}
