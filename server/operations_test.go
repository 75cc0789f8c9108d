package server

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"google.golang.org/grpc/metadata"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

func TestMetricsTakeNoLabelFromARequest(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	run := f.start(secrets()...)
	f.decides(propose(run, "PING"), allow)
	f.decides(propose(run, secret), deny)
	f.ask(run, secret)
	_, _ = f.StartRun(f.agent, &pb.StartRunRequest{Pack: secret})
	_ = f.conn.Invoke(f.agent, rpcPath+secret, new(pb.GetCallerRequest), new(pb.GetCallerResponse))
	ok(t, f.server.SetPacks(f.agent, testPacks(), &pb.ReloadError{Folder: secret}))

	page := f.send("GET", "/metrics", "").body
	for _, want := range []string{
		`interlock_decisions_total{pack="desk",verdict="allow"} 1`,
		`interlock_reasons_total{code="ACTION_UNKNOWN",pack="desk"} 1`,
		`interlock_call_seconds_count{code="NotFound",method="interlock.v1.PolicyService/StartRun"} 1`,
		"interlock_open_runs 1",
		"interlock_pending_approvals 1",
		"interlock_pack_reload_errors 1",
		"interlock_ready 1",
	} {
		if !strings.Contains(page, "\n"+want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if strings.Contains(page, secret) || strings.Contains(page, run) {
		t.Errorf("a request's text is in the metrics:\n%s", page)
	}
}

func TestCountersAreThereBeforeTheirFirstEvent(t *testing.T) {
	f := serve(t, setup{packs: testPacks()[:1]}).withHTTP(HTTPConfig{})
	has := func(format string, args ...any) {
		t.Helper()
		want := fmt.Sprintf(format, args...)
		if !strings.Contains(f.send("GET", "/metrics", "").body, "\n"+want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
	atZero := func(pack string) {
		t.Helper()
		has(`interlock_fallbacks_total{pack=%q} 0`, pack)
		has(`interlock_runs_ended_total{pack=%q,status="expired",unfinished="true"} 0`, pack)
		has(`interlock_runs_ended_total{pack=%q,status="escalated",unfinished="false"} 0`, pack)
		has(`interlock_decisions_total{pack=%q,verdict="deny"} 0`, pack)
	}
	atZero("desk")
	must(f.FinishRun(f.agent, &pb.FinishRunRequest{RunId: f.start()}))

	ok(t, f.server.SetPacks(f.agent, testPacks()))
	atZero("mars")
	has(`interlock_fallbacks_total{pack="desk"} 1`)
	has(`interlock_runs_ended_total{pack="desk",status="escalated",unfinished="false"} 1`)
}

type unwritableStore struct {
	ledger.Store
	broken atomic.Bool
}

func (u *unwritableStore) Ping(ctx context.Context) error {
	if u.broken.Load() {
		return errors.New("read-only")
	}
	return u.Store.Ping(ctx)
}

func (u *unwritableStore) Append(ctx context.Context, a ledger.Append) error {
	if u.broken.Load() {
		return errors.New("read-only")
	}
	return u.Store.Append(ctx, a)
}

func (u *unwritableStore) wrap(s ledger.Store) ledger.Store {
	u.Store = s
	return u
}

func TestARetryIsAnsweredWhileTheStoreTakesNoWrites(t *testing.T) {
	store := new(unwritableStore)
	f := serve(t, setup{wrap: store.wrap})
	req := propose(f.start(), "ONCE")
	req.RequestId = "r"
	f.decides(req, allow)
	store.broken.Store(true)
	f.server.probe(f.agent)
	equal(t, "replayed", f.decides(req, allow).Replayed, true)
}

func TestReadinessFollowsTheStore(t *testing.T) {
	store := new(unwritableStore)
	f := serve(t, setup{wrap: store.wrap}).withHTTP(HTTPConfig{})
	for _, want := range []int{200, 503, 200} {
		store.broken.Store(want != 200)
		for f.send("GET", "/readyz", "").status != want { // until f.agent times out
			f.server.probe(f.agent)
		}
		equal(t, "liveness", f.send("GET", "/healthz", "").status, 200)
	}
}

func TestASpanContinuesTheCallersTraceAndNamesTheDecision(t *testing.T) {
	recorder := tracetest.NewSpanRecorder()
	tracing := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder))
	f := serve(t, setup{tune: func(c *Config) { c.Tracing = tracing }})
	const traceID = "0123456789abcdef0123456789abcdef"
	req := &pb.AuthorizeRequest{
		Pack:     "desk",
		Incident: &pb.Incident{Events: secrets()},
		Input:    propose("", secret).Input,
	}
	const parent = "00-" + traceID + "-0123456789abcdef-01"
	ctx := metadata.AppendToOutgoingContext(f.agent, "traceparent", parent)
	resp := must(f.Authorize(ctx, req))
	f.stop()

	span := recorder.Ended()[0]
	attributes := map[string]string{}
	for _, a := range span.Attributes() {
		attributes[string(a.Key)] = a.Value.AsString()
	}
	got := []string{
		span.SpanContext().TraceID().String(),
		attributes["interlock.decision_id"],
		attributes["interlock.verdict"],
	}
	equal(t, "span", got, []string{traceID, resp.DecisionId, "deny"})
	equal(t, "holds withheld text", strings.Contains(fmt.Sprint(attributes), secret), false)
}
