package modelclient

import (
	"errors"
	"strings"
	"testing"
	"time"
)

// New contacts no server, so these addresses are only ever text.
func TestNewResolvesTheAddress(t *testing.T) {
	for _, tt := range []struct{ spec, url, env, want string }{
		{"ollama:m", "", "", "http://127.0.0.1:11434/api/chat"},
		{"ollama:m", "", "gpu.test", "http://gpu.test:11434/api/chat"},
		{"ollama:m", "", ` "gpu.test:99" `, "http://gpu.test:99/api/chat"},
		{"ollama:m", "", ":99", "http://127.0.0.1:99/api/chat"},
		{"ollama:m", "", "[2001:db8::1]", "http://[2001:db8::1]:11434/api/chat"},
		{"ollama:m", "", "[2001:db8::1]:99", "http://[2001:db8::1]:99/api/chat"},
		{"ollama:m", "", "http://gpu.test", "http://gpu.test/api/chat"},
		{"ollama:m", "", "https://gpu.test/ollama/", "https://gpu.test/ollama/api/chat"},
		{"ollama:m", "", "0.0.0.0", "http://127.0.0.1:11434/api/chat"},
		{"ollama:m", "", "http://0.0.0.0:99", "http://127.0.0.1:99/api/chat"},
		{"ollama:m", "", "::", "http://[::1]:11434/api/chat"},
		{"ollama:m", "", "http://[::]", "http://[::1]/api/chat"},
		{"ollama:m", "flag.test", "env.test", "http://flag.test:11434/api/chat"},
		{"openai:m", "", "", "https://api.openai.com/v1/chat/completions"},
		{"openai:m", "", "http://env.test/v1/", "http://env.test/v1/chat/completions"},
		{
			spec: "openai:m",
			url:  "http://flag.test/v1?a=b",
			env:  "http://env.test",
			want: "http://flag.test/v1/chat/completions?a=b",
		},
		{
			spec: "openai:m",
			url:  "http://flag.test/v1/chat/completions",
			want: "http://flag.test/v1/chat/completions",
		},
		{
			spec: "gemini:m",
			env:  "http://env.test",
			want: "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions",
		},
	} {
		env := envOf(
			"OLLAMA_HOST", tt.env,
			"OPENAI_BASE_URL", tt.env,
			"OPENAI_API_KEY", "k",
			"GEMINI_API_KEY", "k",
		)
		client, err := New(tt.spec, Options{URL: tt.url, Getenv: env})
		if err != nil {
			t.Errorf("%+v: %v", tt, err)
			continue
		}
		if c := client.(*httpClient); c.url.String() != tt.want || c.timeout != 180*time.Second {
			t.Errorf("%+v: got %s with a timeout of %v", tt, c.url, c.timeout)
		}
	}
}

func TestNewNamesTheFix(t *testing.T) {
	const forms = "offline, ollama:MODEL, openai:MODEL, gemini:MODEL, script:FILE|NAME or human"
	for _, tt := range []struct {
		spec        string
		opts        Options
		want        string
		unavailable bool
	}{
		{spec: "", want: forms},
		{spec: "qwen3:4b", want: forms},
		{spec: "ollama", want: forms},
		{spec: "ollama:", want: forms},
		{spec: "ollama:m", opts: Options{Timeout: -1}, want: "--model-timeout"},
		{
			spec: "ollama:m",
			opts: Options{Getenv: envOf("OLLAMA_HOST", "gpu.test:99999")},
			want: "OLLAMA_HOST is not an address",
		},
		{
			spec: "ollama:m",
			opts: Options{Getenv: envOf("OLLAMA_CONTEXT_LENGTH", "8k")},
			want: "OLLAMA_CONTEXT_LENGTH",
		},
		{
			spec: "openai:m",
			opts: Options{URL: "gpu.test:8080"},
			want: "--model-url is not an http or https URL",
		},
		{
			spec: "openai:m",
			opts: Options{URL: "http://me:hunter2@gpu.test/%zz"},
			want: "--model-url",
		},
		{spec: "openai:m", want: "set OPENAI_API_KEY", unavailable: true},
		{spec: "gemini:m", want: "set GEMINI_API_KEY", unavailable: true},
		{
			spec:        "gemini:m",
			opts:        Options{Getenv: envOf("GEMINI_API_KEY", "hunter2\nx")},
			want:        "line break",
			unavailable: true,
		},
	} {
		if tt.opts.Getenv == nil {
			tt.opts.Getenv = envOf()
		}
		_, err := New(tt.spec, tt.opts)
		if err == nil ||
			!strings.Contains(err.Error(), tt.want) ||
			strings.Contains(err.Error(), "hunter2") ||
			errors.Is(err, ErrUnavailable) != tt.unavailable {
			t.Errorf("New(%q) = %v; want %q, no secret, and unavailable = %v",
				tt.spec, err, tt.want, tt.unavailable)
		}
	}
}

func TestNewReadsTheProcessEnvironment(t *testing.T) {
	m := startMock(t, says(`{"content":"hi"}`))
	t.Setenv("OPENAI_API_KEY", mockOpenAIKey+"\n")
	mustComplete(t, m.clientWith(t, "openai:m", Options{URL: m.URL}), hello)
	if got := m.received()[0].authorization; got != "Bearer "+mockOpenAIKey {
		t.Errorf("Authorization = %q", got)
	}
}
