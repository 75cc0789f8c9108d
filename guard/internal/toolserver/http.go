package toolserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An endpoint is a tool server that speaks streamable HTTP.
type endpoint struct {
	mcp.StreamableClientTransport
	url       *url.URL
	header    http.Header
	transport *http.Transport
	open      context.Context // until the link is cut
	cancel    context.CancelFunc
}

func (s Server) dial() (link, error) {
	u, err := url.Parse(s.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil {
		return nil, errors.New("the tool server's URL must be like https://HOST/mcp, with no user name or password")
	}
	e := &endpoint{url: u, header: s.Header, transport: http.DefaultTransport.(*http.Transport).Clone()}
	e.open, e.cancel = context.WithCancel(context.Background())
	e.Endpoint, e.MaxEventSize = u.String(), MaxMessageBytes
	// A redirect would take the arguments and the headers to a server that no one named.
	e.HTTPClient = &http.Client{Transport: e, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return e, nil
}

// RoundTrip adds the user's headers, and bounds the response.
func (e *endpoint) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(req.Context())
	stop := context.AfterFunc(e.open, cancel)
	release := func() {
		stop()
		cancel()
	}
	req = req.Clone(ctx)
	maps.Copy(req.Header, e.header)
	resp, err := e.transport.RoundTrip(req)
	if err != nil {
		release()
		return nil, err
	}
	// The SDK bounds each event of a stream, and nothing else.
	if resp.StatusCode != http.StatusOK || !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		resp.Body = http.MaxBytesReader(nil, resp.Body, MaxMessageBytes)
	}
	resp.Body = body{resp.Body, release}
	return resp, nil
}

type body struct {
	io.ReadCloser
	release func()
}

func (b body) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (e *endpoint) cut() {
	e.cancel()
	e.transport.CloseIdleConnections()
}

// explain leaves out the URL's path and query, where some servers take a key.
func (e *endpoint) explain(err error) error {
	const undelivered = -32005 // the SDK's own code, for a request that HTTP refused
	if sent, ok := errors.AsType[*jsonrpc.Error](err); ok && sent.Code != undelivered {
		return answer{sent.Code, sent.Message}
	}
	if strings.Contains(err.Error(), new(http.MaxBytesError).Error()) { // the SDK keeps only its text
		return errTooLarge
	}
	return fmt.Errorf("the tool server at %s failed: %s", e.url.Host, strings.ReplaceAll(err.Error(), e.Endpoint, e.url.Host))
}
