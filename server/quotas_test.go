package server

import (
	"context"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	pb "example.com/interlock/proto/interlock/v1"
)

func limited(l Limits) setup { return setup{tune: func(c *Config) { c.Limits = l }} }

func TestTheRateIsPerCallerAndNeverKeepsAHumanAway(t *testing.T) {
	f := serve(t, limited(Limits{Rate: 0.001}))
	run := f.start()
	err := errOf(f.Authorize(f.agent, propose(run, "PING")))
	refused(t, err, codes.ResourceExhausted, pb.CodeRateLimited)
	must(f.Authorize(f.operator, propose(run, "PING")))
	err = errOf(f.Authorize(f.operator, propose(run, "PING")))
	refused(t, err, codes.ResourceExhausted, pb.CodeRateLimited)
	f.withHTTP(HTTPConfig{}).asOperator().visit("GET", "/runs/"+run).shows(t, 200, "PING")
	finished := must(f.FinishRun(f.agent, &pb.FinishRunRequest{RunId: run}))
	equal(t, "fallback", finished.Fallback.Proposal.Action, "CALL")
}

func TestOpenRunsAndPendingApprovals(t *testing.T) {
	f := serve(t, limited(Limits{OpenRuns: 1, PendingApprovals: 1}))
	run := f.start()
	err := errOf(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "desk"}))
	refused(t, err, codes.ResourceExhausted, pb.CodeTooManyRuns)
	must(f.StartRun(f.operator, &pb.StartRunRequest{Pack: "desk"}))
	f.decides(&pb.AuthorizeRequest{Pack: "desk", Input: propose("", "PING").Input}, allow)

	first := f.ask(run, "rent")
	err = errOf(f.Authorize(f.agent, pay(run, "tax", "")))
	refused(t, err, codes.ResourceExhausted, pb.CodeTooManyApprovals)
	equal(t, "asking again", f.ask(run, "rent"), first)
	f.resolve(first, false)
	f.ask(run, "tax")
	must(f.FinishRun(f.agent, &pb.FinishRunRequest{RunId: run}))
	f.start()
}

func TestEveryEndOfARunMakesRoomOnEveryReplica(t *testing.T) {
	s := limited(Limits{OpenRuns: 2})
	a := serve(t, s)
	s.dir = a.dir
	b := serve(t, s)
	full := func() {
		t.Helper()
		for _, f := range []*fixture{a, b} {
			err := errOf(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "desk"}))
			refused(t, err, codes.ResourceExhausted, pb.CodeTooManyRuns)
		}
	}
	finished := a.start()
	cancelled := b.start()
	full()
	must(a.FinishRun(a.agent, &pb.FinishRunRequest{RunId: finished}))
	b.start()
	full()
	must(b.CancelRun(b.operator, &pb.CancelRunRequest{RunId: cancelled}))
	a.start()
	full()
	a.advance(time.Hour)
	a.server.service.sweep(t.Context())
	a.start()
	a.start()
	full()
}

func TestWatchers(t *testing.T) {
	f := serve(t, limited(Limits{Watchers: 1}))
	req := &pb.WatchTraceRequest{RunId: f.start()}
	must(must(f.WatchTrace(f.agent, req)).Recv())
	err := errOf(must(f.WatchTrace(f.agent, req)).Recv())
	refused(t, err, codes.ResourceExhausted, pb.CodeTooManyWatchers)
	must(must(f.WatchTrace(f.operator, req)).Recv())
}

func TestAWaitHoldsLittle(t *testing.T) {
	f := serve(t, setup{})
	req := &healthpb.HealthCheckRequest{Service: strings.Repeat("x", maxWaitBytes)}
	err := errOf(must(healthpb.NewHealthClient(f.conn).Watch(f.agent, req)).Recv())
	refused(t, err, codes.ResourceExhausted, pb.CodeLimitExceeded)
}

func TestStalledHealthChecksTakeNothingFromOthers(t *testing.T) {
	f := serve(t, limited(Limits{Calls: 1, Watchers: 1})).withHTTP(HTTPConfig{})
	ctx, hangUp := context.WithCancel(f.agent)
	defer hangUp()
	sendsNothing := &grpc.StreamDesc{ClientStreams: true}
	must(f.conn.NewStream(ctx, sendsNothing, healthpb.Health_Check_FullMethodName))
	for f.server.service.callers.Stranger().Usage.Watchers.Load() == 0 {
		ok(t, ctx.Err())
		time.Sleep(time.Millisecond)
	}
	equal(t, "readiness", f.send("GET", "/readyz", "").status, 200)
	f.start()
}

func TestOverloadIsRefusedWithoutWaitingAndLeavesRoomForOthers(t *testing.T) {
	g := new(barrier)
	s := limited(Limits{Calls: 2})
	s.wrap = g.appends()
	f := serve(t, s)
	run := f.start()
	g.arm()
	held := f.authorizeInBackground(propose(run, "PING"))
	<-g.reached
	err := errOf(f.Authorize(f.agent, propose(run, "PING")))
	refused(t, err, codes.ResourceExhausted, pb.CodeOverloaded)
	must(f.GetCaller(f.operator, new(pb.GetCallerRequest)))
	close(g.open)
	must(held())
	f.decides(propose(run, "PING"), allow)
}

func TestIdleRunsExpireAndTheUnfinishedAreFlagged(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	abandoned := must(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "mars"})).RunId
	done, busy := f.start(), f.start()
	f.executed(f.decides(propose(done, "PING"), allow).DecisionId, nil)
	f.advance(59 * time.Minute)
	f.decides(propose(busy, "PING"), allow)
	f.advance(time.Minute)
	f.server.service.sweep(context.Background())

	got := map[string]string{}
	for _, r := range must(f.ListRuns(f.operator, new(pb.ListRunsRequest))).Runs {
		got[r.RunId] = pb.Word(r.Status)
		if r.Unfinished {
			got[r.RunId] += " unfinished"
		}
	}
	want := map[string]string{abandoned: "expired unfinished", done: "expired", busy: "open"}
	equal(t, "runs", got, want)
	f.decides(propose(done, "PING"), deny, pb.CodeRunClosed)
	const flagged = `interlock_runs_ended_total{pack="mars",status="expired",unfinished="true"} 1`
	page := f.send("GET", "/metrics", "").body
	if !strings.Contains(page, flagged) {
		t.Errorf("the metrics do not flag it:\n%s", page)
	}
}
