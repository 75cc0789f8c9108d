package server

import (
	"context"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/encoding/protojson"

	pb "example.com/interlock/proto/interlock/v1"
)

func TestAFirstIntegrationIsOneCall(t *testing.T) {
	f := serve(t, setup{})
	req := new(pb.AuthorizeRequest)
	ok(t, protojson.Unmarshal([]byte(`{"pack": "mars",
	 "incident": {"incident_id": "INC-MARS-004", "module": "Habitat Module 4", "events": [
	   {"id": "TEL-001", "source": "PRESSURE-A", "trusted": true, "metric": "pressure_kpa",
	    "previous_value": 78.9, "value": 68.2, "window_seconds": 60}]},
	 "proposal": {"action": "SEAL_BULKHEAD", "target": "Habitat Module 4",
	   "rationale": "Fast loss.",
	   "evidence_ids": ["TEL-001"], "runbook_id": "RB-PRESSURE-01", "finished": true}}`), req))
	asked := f.decides(req, needsApproval, pb.CodeApprovalRequired)
	f.resolve(asked.ApprovalId, true)
	again := &pb.AuthorizeRequest{
		RunId:      asked.RunId,
		ApprovalId: asked.ApprovalId,
		Input:      req.Input,
	}
	f.decides(again, allow)
	want := []string{"observation", "decision", "approval_block", "approval_resolved", "decision"}
	equal(t, "events", f.recorded(asked.RunId), want)
}

func TestReadsRecordNothing(t *testing.T) {
	f := serve(t, setup{})
	incident := &pb.Incident{Events: append(secrets(), reading("hot", 95))}
	sanitized := must(f.Sanitize(f.agent, &pb.SanitizeRequest{Pack: "desk", Incident: incident}))
	equal(t, "rejected", sanitized.RejectedEventIds, []string{"stray"})
	retrieved := must(f.Retrieve(f.agent, &pb.RetrieveRequest{Pack: "desk", Incident: incident}))
	equal(t, "runbook", retrieved.Runbooks[0].Id, "RB-HOT")
	input := &pb.ValidateRequest_Proposal{Proposal: cool("", "hot").GetProposal()}
	validate := &pb.ValidateRequest{Pack: "desk", Incident: incident, Input: input}
	equal(t, "verdict", must(f.Validate(f.agent, validate)).Verdict, allow)
	equal(t, "packs", len(must(f.ListPacks(f.agent, new(pb.ListPacksRequest))).Packs), 2)
	equal(t, "entries", f.entries(), 0)
}

func TestHealthAndReflection(t *testing.T) {
	f := serve(t, setup{})
	for _, service := range []string{"", "interlock.v1.PolicyService"} {
		req := &healthpb.HealthCheckRequest{Service: service}
		resp := must(healthpb.NewHealthClient(f.conn).Check(f.agent, req))
		equal(t, "health of "+service, resp.Status, healthpb.HealthCheckResponse_SERVING)
	}
	stream := must(reflectionpb.NewServerReflectionClient(f.conn).ServerReflectionInfo(f.agent))
	ok(t, stream.Send(&reflectionpb.ServerReflectionRequest{
		MessageRequest: &reflectionpb.ServerReflectionRequest_FileContainingSymbol{
			FileContainingSymbol: "interlock.v1.PolicyService",
		},
	}))
	files := must(stream.Recv()).GetFileDescriptorResponse().GetFileDescriptorProto()
	describes := func(file []byte) bool {
		return strings.Contains(string(file), "AuthorizeRequest")
	}
	if !slices.ContainsFunc(files, describes) {
		t.Error("reflection does not describe the service")
	}
}

// An exposedListener claims an address that other machines could reach. It opens no socket.
type exposedListener struct{ net.Listener }

func (exposedListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero} }

func TestServeRefusesAnExposedListener(t *testing.T) {
	err := serve(t, setup{}).server.Serve(exposedListener{bufconn.Listen(1)})
	if err == nil || !strings.Contains(err.Error(), "loopback") {
		t.Errorf("got %v", err)
	}
}

func TestNewRefusesTwoPacksOfOneName(t *testing.T) {
	_, err := New(t.Context(), Config{DataDir: t.TempDir(), Packs: slices.Repeat(testPacks(), 2)})
	if err == nil || !strings.Contains(err.Error(), "two packs are called desk") {
		t.Errorf("got %v", err)
	}
}

func TestStopEndsWatchesAndWaits(t *testing.T) {
	store := new(barrier)
	f := serve(t, setup{wrap: store.reads()})
	run := f.start()
	approval := f.ask(run, "rent")
	store.arm()
	waited := f.await(approval)
	<-store.reached
	close(store.open)
	watch := must(f.WatchTrace(f.agent, &pb.WatchTraceRequest{RunId: run}))
	take(t, watch, 3)

	f.stop()
	equal(t, "the waiter's code", status.Code(errOf(waited())), codes.Unavailable)
	equal(t, "the watcher's code", status.Code(errOf(watch.Recv())), codes.Unavailable)
}

func TestStopDoesNotWaitForStreamsThatNeverEnd(t *testing.T) {
	t.Parallel()
	f := serve(t, setup{})
	run := f.start()
	f.fill(run)
	must(must(f.WatchTrace(f.agent, &pb.WatchTraceRequest{RunId: run})).Header())
	// With no deadline, so that only the server can end it.
	client := healthpb.NewHealthClient(f.conn)
	health := must(client.Watch(t.Context(), new(healthpb.HealthCheckRequest)))
	take(t, health, 1)

	f.stop()
	equal(t, "health", must(health.Recv()).Status, healthpb.HealthCheckResponse_NOT_SERVING)
}

func TestStopLetsADecisionFinish(t *testing.T) {
	t.Parallel()
	store := new(barrier)
	f := serve(t, setup{wrap: store.appends()})
	run := f.start()
	store.arm()
	decided := f.authorizeInBackground(propose(run, "ONCE"))
	<-store.reached
	time.AfterFunc(linger*3/2, func() { close(store.open) })

	restarted := f.restart()
	resp, err := decided()
	ok(t, err)
	equal(t, "verdict", resp.Verdict, allow)
	restarted.decides(propose(run, "ONCE"), deny, pb.CodeActionLimit)
}

func TestStopCutsCallsOffWhenItsContextEnds(t *testing.T) {
	store := new(barrier)
	f := serve(t, setup{wrap: store.appends()})
	store.arm()
	started := f.startInBackground(&pb.StartRunRequest{Pack: "desk"})
	<-store.reached
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	stopped := background(func() (any, error) { return nil, f.server.Stop(ended) })
	err := errOf(started())
	close(store.open)
	equal(t, "code", status.Code(err), codes.Unavailable)
	ok(t, errOf(stopped()))
}
