// Package server serves Interlock's gRPC API. It loads a run's state from the
// ledger, lets package policy decide, appends the result, and only then replies.
//
// It decides nothing itself, and it logs nothing that came from evidence or a
// model. Several servers may share one data folder.
package server

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/footprint"
	"example.com/interlock/server/internal/ledger"
)

// Config says how to set up a server.
type Config struct {
	// DataDir holds the first operator's token and the signing key. What is
	// missing there is created.
	DataDir string
	// Store is where the ledger is: postgres://... or sqlite:PATH. Empty means
	// SQLite in DataDir.
	Store string
	// Packs are the packs that new runs can use. Runs in the ledger keep theirs.
	Packs []*policy.Pack
	// TLS, if it is set, protects every listener.
	TLS *tls.Config
	// BehindProxy says that other machines reach the server through a proxy that
	// provides TLS.
	BehindProxy bool
	// Limits bound what callers may ask.
	Limits Limits
	// RunCacheBytes bounds the memory in which runs keep their state between calls,
	// besides the largest run's. Zero means 24 MiB.
	RunCacheBytes int
	// Logger is optional.
	Logger *zap.Logger
	// Tracing, if it is set, gets a span for each call.
	Tracing trace.TracerProvider
	// Now is the clock. Nil means time.Now.
	Now func() time.Time
}

// A Server is an Interlock service and its ledger.
type Server struct {
	grpc        *grpc.Server
	health      *health.Server
	service     *service
	tls         *tls.Config
	behindProxy bool
	stop        context.CancelFunc
	background  sync.WaitGroup
}

// service implements the RPCs.
type service struct {
	pb.UnimplementedPolicyServiceServer
	store     ledger.Store
	packs     *packs
	runs      *runs
	changes   *changes
	sweeper   sweeper
	observers []observer
	metrics   *metrics
	ready     atomic.Bool

	dir      datadir.Dir
	token    string // the data folder's
	key      ed25519.PrivateKey
	keys     keys
	callers  *callers
	stranger *caller // whoever makes a public call

	limits       Limits
	calls, bytes pool
	decoded      *footprint.Budget
	working      working

	log *zap.Logger
	now func() time.Time
}

// New opens the data folder and the ledger, and returns a server. Call Stop to
// release them.
func New(ctx context.Context, cfg Config) (*Server, error) {
	dir := datadir.Dir(cfg.DataDir)
	token, key, err := dir.Prepare()
	if err != nil {
		return nil, fmt.Errorf("prepare the data folder: %w", err)
	}
	store, err := openStore(ctx, cfg.Store, dir, key)
	if err != nil {
		return nil, err
	}
	s, err := assemble(ctx, cfg, &service{store: store, token: token, dir: dir, key: key})
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	s.service.log.Info("opened the ledger", zap.String("store", storeName(cfg.Store, dir)))
	return s, nil
}

func assemble(ctx context.Context, cfg Config, svc *service) (_ *Server, err error) {
	svc.store = markedStore{svc.store}
	svc.log = cmp.Or(cfg.Logger, zap.NewNop())
	if svc.now = cfg.Now; svc.now == nil {
		svc.now = time.Now
	}
	svc.keys = deriveKeys(svc.key)
	svc.limits, svc.calls.size, svc.bytes.size = cfg.Limits, cfg.Limits.Calls, requestBytes
	svc.decoded = footprint.NewBudget()
	svc.stranger = newCaller(&pb.Token{Role: pb.Role_ROLE_AGENT}, cfg.Limits)
	if svc.callers, err = newCallers(ctx, svc.store, svc.token, cfg.Limits); err != nil {
		return nil, fmt.Errorf("read the tokens: %w", err)
	}
	svc.packs = newPacks(svc.store)
	svc.runs = newRuns(svc.store, svc.packs, cmp.Or(max(cfg.RunCacheBytes, 0), cachedBytes))
	svc.sweeper.stuck = map[string]bool{}
	svc.metrics = newMetrics(svc)
	svc.observers = append(svc.observers, svc.flagUnfinished, svc.metrics.count, annotateSpan)

	s := &Server{service: svc, health: health.NewServer(), tls: cfg.TLS, behindProxy: cfg.BehindProxy}
	if err := s.SetPacks(ctx, cfg.Packs); err != nil {
		return nil, err
	}
	s.register(cfg.Tracing)
	s.setReady(true)

	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop, svc.changes = stop, newChanges(svc.store, svc.now, life.Done())
	s.every(life, pollInterval, svc.changes.poll)
	s.every(life, sweepInterval, svc.sweep)
	s.every(life, probeInterval, s.probe)
	s.every(life, countInterval, svc.countRuns)
	s.every(life, tokenPoll, func(ctx context.Context) { _ = svc.callers.refresh(ctx) }) // calls meet the error themselves
	return s, nil
}

func (s *Server) register(tracing trace.TracerProvider) {
	s.grpc = grpc.NewServer(
		spans(tracing),
		grpc.ForceServerCodecV2(protoCodec), grpc.MaxRecvMsgSize(maxReadBytes), grpc.MaxHeaderListSize(64<<10),
		// A worker keeps the stack that a decision needs, which a new goroutine must grow.
		grpc.NumStreamWorkers(128),
		// Fixed windows spare both sides the pings that would measure the link.
		grpc.StaticStreamWindowSize(256<<10), grpc.StaticConnWindowSize(pb.MaxRequestBytes),
		grpc.WaitForHandlers(true), grpc.ConnectionTimeout(handshakeWait),
		// The watches of a peer that has vanished would count against its limit.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
	)
	g := guarded{s.grpc, s.service}
	pb.RegisterPolicyServiceServer(g, s.service)
	healthpb.RegisterHealthServer(g, s.health)
	reflection.Register(g)
}

// every does a chore at an interval, for as long as the server's life lasts.
func (s *Server) every(life context.Context, interval time.Duration, chore func(context.Context)) {
	s.background.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-life.Done():
				return
			case <-ticker.C:
				chore(life)
			}
		}
	})
}
