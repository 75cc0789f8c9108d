// Package toolserver reaches an MCP tool server, over stdio or streamable HTTP,
// and bounds what one that dies, hangs or sends junk can do to its caller.
//
// It decides nothing and screens nothing: whatever it returns, errors included,
// is untrusted.
package toolserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// MaxMessageBytes bounds one message of a tool server.
const MaxMessageBytes = 64 << 20

var errTooLarge = fmt.Errorf("the tool server sent a message past the limit of %d MiB; ask for less at a time", MaxMessageBytes>>20)

// A Server is the way to a tool server: a Command or a URL.
type Server struct {
	Command []string
	Stderr  io.Writer // takes the command's standard error, as lines of plain text

	URL    string
	Header http.Header // sent with each request

	// Timeout is how long it may leave a request with no answer and no progress.
	Timeout time.Duration
}

// Implementation is how Interlock names itself, to tool servers and to agents.
var Implementation = &mcp.Implementation{Name: "interlock", Version: "1"}

// A link carries the messages of one session.
type link interface {
	mcp.Transport
	// cut ends it, whatever the server does. It may be called more than once.
	cut()
	// explain words a failed request with what the link knows. It returns an answer
	// for an error of the server's own.
	explain(error) error
}

// Handshake is the last version of MCP in which a session opens with initialize,
// and a server may make requests of its client.
const Handshake = "2025-11-25"

// Connect starts or reaches the server. The client offers no roots, because a
// server may take those in place of the folders that it was started with.
func (s Server) Connect(ctx context.Context, options mcp.ClientOptions) (*Session, error) {
	// The handshake goes first: a newer server refuses it, while an older one may
	// meet a newer opening with silence.
	session, err := s.connect(ctx, Handshake, options)
	if refusal, ok := errors.AsType[answer](err); ok && (refusal.code == mcp.CodeUnsupportedProtocolVersion || refusal.code == jsonrpc.CodeMethodNotFound) {
		return s.connect(ctx, "", options)
	}
	return session, err
}

// connect opens a session in a version of MCP, or else in the newest.
func (s Server) connect(ctx context.Context, version string, options mcp.ClientOptions) (*Session, error) {
	open := s.start
	if s.URL != "" {
		open = s.dial
	}
	link, err := open()
	if err != nil {
		return nil, err
	}
	session := &Session{link: link, timeout: s.Timeout, ended: make(chan struct{})}
	options.Capabilities, options.ProgressNotificationHandler = new(mcp.ClientCapabilities), session.progressed
	// A server can ask for a request to be sent again, with answers to its questions.
	options.MultiRoundTrip = &mcp.MultiRoundTripOptions{Disabled: options.CreateMessageHandler == nil && options.ElicitationHandler == nil} //nolint:staticcheck // servers still sample
	client := mcp.NewClient(Implementation, &options)
	client.AddReceivingMiddleware(session.receive)
	connected, err := Ask(ctx, session, func(ctx context.Context, _ *mcp.ClientSession) (*mcp.ClientSession, error) {
		return client.Connect(ctx, link, &mcp.ClientSessionOptions{ProtocolVersion: version})
	})
	if err != nil {
		link.cut()
		return nil, fmt.Errorf("no MCP session could be opened: %w", err)
	}
	session.client = connected
	go func() {
		_ = connected.Wait() // each request that it fails gets the cause
		session.end()
	}()
	return session, nil
}
