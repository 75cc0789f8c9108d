package server

import (
	"strings"
	"testing"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"google.golang.org/grpc/codes"

	pb "example.com/interlock/proto/interlock/v1"
)

func TestAPrincipalAndASetupComeWithAPackAndNotWithARun(t *testing.T) {
	f := serveShop(t, setup{})
	run, ann := f.startFor("ann"), person("ann")
	input := &pb.ValidateRequest_Proposal{Proposal: &pb.Proposal{Action: "call"}}
	withRun, withSetup, nobody := propose(run, "call"), propose(run, "call"), propose("", "call")
	withRun.Principal, withSetup.Setup, nobody.Pack = ann, new(pb.TestSetup), "shop"
	notATest := alone("ann", propose("", "call"))
	notATest.Setup = &pb.TestSetup{Enforce: true}
	misfit := object(map[string]any{"id": 7})
	before := f.entries()
	for _, err := range []error{
		errOf(f.Authorize(f.agent, withRun)),
		errOf(f.Authorize(f.agent, withSetup)),
		errOf(f.Authorize(f.agent, nobody)),
		errOf(f.Authorize(f.agent, notATest)),
		errOf(f.Validate(f.agent, &pb.ValidateRequest{RunId: run, Principal: ann, Input: input})),
		errOf(f.Validate(f.agent, &pb.ValidateRequest{Pack: "shop", Input: input})),
		errOf(f.Sanitize(f.agent, &pb.SanitizeRequest{RunId: run, Principal: ann})),
		errOf(f.Retrieve(f.agent, &pb.RetrieveRequest{Pack: "shop", Principal: misfit})),
	} {
		refused(t, err, codes.InvalidArgument, pb.CodeRequestInvalid)
	}
	equal(t, "entries", f.entries(), before)
	must(f.Sanitize(f.agent, &pb.SanitizeRequest{Pack: "shop"}))
	must(f.Retrieve(f.agent, &pb.RetrieveRequest{Pack: "shop", Principal: ann}))
}

func TestDecisionsAreFoundByPrincipalShadowAndPattern(t *testing.T) {
	f := serveShop(t, setup{})
	plain := f.decides(propose(f.startFor("ann"), "wave"), allow).DecisionId
	shadow := f.decides(alone("bob", propose("", "wave")), allow).DecisionId
	matched := f.decides(alone("bob", propose("", "get_time")), allow).DecisionId
	f.decides(alone("cy", propose("", "get_date")), allow)
	finds := func(req *pb.ListDecisionsRequest, want ...string) {
		t.Helper()
		var ids []string
		for _, d := range must(f.ListDecisions(f.operator, req)).Decisions {
			ids = append(ids, d.DecisionId)
			equal(t, "shadow", d.Shadow, d.DecisionId == shadow)
		}
		equal(t, req.String(), ids, want)
	}
	finds(&pb.ListDecisionsRequest{Principal: "ann"}, plain)
	finds(&pb.ListDecisionsRequest{Principal: "bob"}, matched, shadow)
	finds(&pb.ListDecisionsRequest{Shadow: true}, shadow)
	finds(&pb.ListDecisionsRequest{Rule: "only-ann"}, shadow)
	finds(&pb.ListDecisionsRequest{Action: "get_time"}, matched)

	// A name that a model chose makes no class of its own, or there would be no end to them.
	f.prune()
	equal(t, "classes", f.count(`SELECT count(*) FROM classes WHERE action LIKE 'get%'`), 0)
	equal(t, "classes", f.count(`SELECT count(*) FROM classes WHERE action = ''`), 1)
}

func TestAShadowDecisionIsCountedAndTraced(t *testing.T) {
	recorder := tracetest.NewSpanRecorder()
	tracing := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder))
	f := serveShop(t, setup{tune: func(c *Config) { c.Tracing = tracing }}).withHTTP(HTTPConfig{})
	counts := func(verdict, want string) {
		t.Helper()
		line := `interlock_shadow_decisions_total{pack="shop",verdict="` + verdict + `"} ` + want + "\n"
		equal(t, line, strings.Contains(f.send("GET", "/metrics", "").body, line), true)
	}
	f.decides(alone("ann", propose("", "wave")), allow)
	counts("deny", "0")
	equal(t, "shadow verdict", f.decides(alone("bob", propose("", "wave")), allow).ShadowVerdict, deny)
	counts("deny", "1")
	counts("needs_approval", "0")

	f.stop()
	var traced []string
	for _, span := range recorder.Ended() {
		for _, a := range span.Attributes() {
			if a.Key == "interlock.shadow_verdict" {
				traced = append(traced, a.Value.AsString())
			}
		}
	}
	equal(t, "spans", traced, []string{"deny"})
}
