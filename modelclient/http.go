package modelclient

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

const (
	// maxReplyBytes bounds what a model says: its text and its tool calls.
	maxReplyBytes = 256 << 10
	// maxBodyBytes leaves room for reasoning and for JSON's escapes, which take
	// up to six bytes for one.
	maxBodyBytes = 8 * maxReplyBytes
	// connectTimeout makes a host that drops packets count as unreachable,
	// not as a slow model.
	connectTimeout = 10 * time.Second
)

// A dialect translates to and from one chat protocol.
type dialect interface {
	encode(Request) any
	decode(body []byte) (Message, error)
}

// httpClient is what the providers share: the deadline, the retries, the size
// limits and the care for keys.
type httpClient struct {
	provider
	label   string // names the model and the address in errors
	secrets secrets
	timeout time.Duration
	http    *http.Client
	sleep   func(context.Context, time.Duration)
}

func newHTTPClient(spec string, p provider, timeout time.Duration) *httpClient {
	return &httpClient{
		provider: p,
		label:    spec + " at " + displayURL(p.url),
		secrets:  findSecrets(p.key, p.url),
		timeout:  timeout,
		sleep:    sleepContext,
		http: &http.Client{
			// Following a redirect would hand the key and the prompt to a
			// server that the user did not name.
			CheckRedirect: func(*http.Request, []*http.Request) error {
				return http.ErrUseLastResponse
			},
			Transport: &http.Transport{
				Proxy:               http.ProxyFromEnvironment,
				DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
				TLSHandshakeTimeout: connectTimeout,
				IdleConnTimeout:     time.Minute,
				ForceAttemptHTTP2:   true,
			},
		},
	}
}

func (c *httpClient) Complete(ctx context.Context, req Request) (Message, error) {
	bounded, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()

	reply, err := c.complete(bounded, req)
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		err = ctx.Err()
	case bounded.Err() != nil:
		// Not DeadlineExceeded, which a caller would take for its own.
		const format = "timed out after %v; raise --model-timeout, or use a smaller model"
		err = fmt.Errorf(format, c.timeout)
	}
	return Message{}, &lineError{text: oneLine(c.label + ": " + err.Error()), kind: err}
}

func (c *httpClient) complete(ctx context.Context, req Request) (Message, error) {
	request, err := json.Marshal(c.dialect.encode(req))
	if err != nil {
		const fix = "check the reply's and the tools' schemas"
		return Message{}, unavailable("cannot encode the request: %v; %s", err, fix)
	}
	body, err := c.postWithRetries(ctx, request)
	if err != nil {
		return Message{}, err
	}
	reply, err := c.dialect.decode(body)
	if err != nil {
		return Message{}, err
	}
	text := replyText(reply)
	if len(text) > maxReplyBytes {
		return Message{}, errOversized
	}
	if c.secrets.leakIn(text) {
		return Message{}, errKeyInReply
	}
	assignCallIDs(reply.ToolCalls, len(req.Messages))
	return reply, nil
}

// post makes one attempt. A failure that is worth another is a *transientError.
func (c *httpClient) post(ctx context.Context, request []byte) ([]byte, error) {
	payload := bytes.NewReader(request)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), payload)
	if err != nil {
		return nil, c.connectionError(err)
	}
	req.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.connectionError(err)
	}
	defer func() { _ = resp.Body.Close() }() // it was only read

	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBodyBytes+1))
	switch {
	case err != nil:
		return nil, c.connectionError(err)
	case resp.StatusCode != http.StatusOK:
		return nil, c.serverError(resp, body)
	case len(body) > maxBodyBytes:
		return nil, errOversized
	case holdsError(body):
		return nil, c.serverError(resp, body)
	}
	// Arguments stay raw, so the JSON decoder would not repair them.
	return bytes.ToValidUTF8(body, []byte("\uFFFD")), nil
}
