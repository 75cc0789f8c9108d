package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/test/bufconn"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/console"
	"example.com/interlock/server/internal/notify"
	"example.com/interlock/server/internal/web"
)

// HTTPConfig says how to serve HTTP.
type HTTPConfig struct {
	// PublicURL is where people reach the server, such as
	// https://interlock.example.com. Empty means the listener's own address.
	PublicURL string
	// WebhookURL, if it is set, is told when a human is needed, in messages that
	// WebhookSecret signs.
	WebhookURL, WebhookSecret string
}

// An HTTP serves the API as JSON, and the console. It is a gRPC client of its
// server, so identity, roles and limits are the same as for any other.
type HTTP struct {
	server   *http.Server
	listener net.Listener
	conn     *grpc.ClientConn
	site     web.Site
	routes   map[string]http.Handler
	console  *console.Console
	token    string // the data folder's
	hush     func() // stops the webhook
}

// NewHTTP prepares to serve HTTP on l, under the same rule on addresses as
// [Server.Serve]. It closes l if it fails.
func (s *Server) NewHTTP(l net.Listener, cfg HTTPConfig) (*HTTP, error) {
	h := &HTTP{listener: l, token: s.service.token, hush: func() {}}
	if err := h.assemble(s, cfg); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return h, nil
}

func (h *HTTP) assemble(s *Server, cfg HTTPConfig) (err error) {
	if h.listener, err = s.protect(h.listener, "h2", "http/1.1"); err != nil {
		return err
	}
	scheme := "http://"
	if s.tls != nil {
		scheme = "https://"
	}
	if h.site, err = web.ParseSite(cmp.Or(cfg.PublicURL, scheme+h.listener.Addr().String())); err != nil {
		return err
	}
	if h.conn, err = s.dialSelf(); err != nil {
		return err
	}
	client := pb.NewPolicyServiceClient(h.conn)
	bodies := newBodies(s.service)
	intake := web.NewIntake(bodies.reserveForCall, bodies.reserveForForm, bodies.sender)
	h.routes = web.Routes(client, intake)
	metrics := promhttp.HandlerFor(s.service.metrics.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
	maps.Copy(h.routes, web.Operations(client, s.health, metrics))
	h.console = console.New(client, h.site, s.service.keys.sessions, s.service.now)
	for pattern, page := range h.console.Routes() {
		h.routes[pattern] = intake.Forms(page)
	}
	if err := h.notify(s.service, client, cfg); err != nil {
		return errors.Join(err, h.conn.Close())
	}
	mux := http.NewServeMux()
	for pattern, handler := range h.routes {
		mux.Handle(pattern, handler)
	}
	quiet, _ := zap.NewStdLogAt(s.service.log, zap.DebugLevel) // fails only for an unknown level
	h.server = &http.Server{
		Handler: h.site.Guard(mux), ErrorLog: quiet, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: handshakeWait, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	return nil
}

func (h *HTTP) notify(s *service, client pb.PolicyServiceClient, cfg HTTPConfig) error {
	if cfg.WebhookURL == "" {
		return nil
	}
	webhook, err := notify.NewWebhook(cfg.WebhookURL, cfg.WebhookSecret)
	if err != nil {
		return err
	}
	n := &notify.Notifier{Client: client, Webhook: webhook, Site: h.URL(), CursorFile: s.dir.WebhookCursor(), Log: s.log}
	h.hush, err = n.Start(metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+h.token))
	return err
}

// dialSelf connects to the server on no port.
func (s *Server) dialSelf() (*grpc.ClientConn, error) {
	l := bufconn.Listen(1 << 16)
	go func() { _ = s.grpc.Serve(l) }() // it ends only at Stop
	return grpc.NewClient("passthrough:///self",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return l.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
}

// URL returns where people reach the server.
func (h *HTTP) URL() string { return h.site.String() }

// SignInLink returns a link that signs its first visitor in to the console as the
// data folder's operator, and opens the page at path.
func (h *HTTP) SignInLink(path string) string { return h.console.SignInLink(h.token, path) }

// Serve answers requests until Stop.
func (h *HTTP) Serve() error {
	if err := h.server.Serve(h.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Stop lets the last replies go out, and closes every connection. Call it after
// [Server.Stop], which ends the calls behind them.
func (h *HTTP) Stop(ctx context.Context) error {
	h.hush()
	ctx, cancel := context.WithTimeout(ctx, linger)
	defer cancel()
	_ = h.server.Shutdown(ctx) // Close ends what it leaves
	_ = h.listener.Close()     // in case it was never served
	return errors.Join(h.server.Close(), h.conn.Close())
}
