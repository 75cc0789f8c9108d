package modelclient

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"
)

// DefaultTimeout is how long a model may take over one reply, retries included.
const DefaultTimeout = 180 * time.Second

// Options configures a client. The zero value is ready to use.
type Options struct {
	// URL is the server's base address. It takes precedence over OLLAMA_HOST
	// and OPENAI_BASE_URL.
	URL string
	// Timeout bounds one call of Complete, retries included. Zero means
	// DefaultTimeout.
	Timeout time.Duration
	// Getenv reads keys and addresses. Nil means os.Getenv.
	Getenv func(string) string
}

// New returns the client for a spec of the form "ollama:MODEL", "openai:MODEL"
// or "gemini:MODEL". It contacts no server. The client is safe for concurrent
// use.
//
// Keys come from OPENAI_API_KEY and GEMINI_API_KEY. When one is needed and
// missing, the error matches [ErrUnavailable].
func New(spec string, opts Options) (Client, error) {
	kind, model, _ := strings.Cut(spec, ":")
	configure := providers[kind]
	if configure == nil || strings.TrimSpace(model) == "" {
		const forms = "offline, ollama:MODEL, openai:MODEL, gemini:MODEL, script:FILE|NAME or human"
		return nil, fmt.Errorf("unknown model %.80q: use %s", spec, forms)
	}
	if opts.Timeout < 0 {
		const format = "--model-timeout is %v: give a positive duration, such as 180s"
		return nil, fmt.Errorf(format, opts.Timeout)
	}
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	p, err := configure(model, opts)
	if err != nil {
		return nil, err
	}
	return newHTTPClient(spec, p, cmp.Or(opts.Timeout, DefaultTimeout)), nil
}

// address returns the address that the user gave, if any, and the setting that
// an error should tell them to correct.
func (o Options) address(variable string) (address, source string) {
	if o.URL != "" {
		return o.URL, "--model-url"
	}
	if address := o.Getenv(variable); address != "" {
		return address, variable
	}
	return "", "--model-url or " + variable
}
