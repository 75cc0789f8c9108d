package orchestrator_test

import (
	"context"
	"encoding/json"
	"io/fs"
	"net"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/modelclient"
	"example.com/interlock/orchestrator"
	"example.com/interlock/packs"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
)

const (
	sealed = `^ACTION: SIMULATED: sealed the bulkhead`
	woke   = `^ACTION: SIMULATED: woke the flight director`
	turn   = `^TURN \d`

	complete  = pb.RunStatus_RUN_STATUS_COMPLETE
	escalated = pb.RunStatus_RUN_STATUS_ESCALATED
)

type (
	request = modelclient.Request
	message = modelclient.Message
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A fixture is a scenario on a real server, with an operator who approves
// whatever is asked unless told to reject.
type fixture struct {
	*orchestrator.Orchestrator
	t        *testing.T
	out      strings.Builder
	requests []request
	reject   bool
}

type modelFunc func(context.Context, request) (message, error)

func (f modelFunc) Complete(ctx context.Context, req request) (message, error) {
	return f(ctx, req)
}

func newMarsFixture(t *testing.T, model modelclient.Client) *fixture {
	t.Helper()
	return newFixture(t, shippedPack(t, "mars"), model)
}

// shippedPack returns a copy of a shipped pack, which a test may change.
func shippedPack(t *testing.T, name string) fstest.MapFS {
	t.Helper()
	files, _ := fs.Glob(packs.FS, name+"/*.*")
	folder := fstest.MapFS{}
	for _, file := range files {
		data, err := packs.FS.ReadFile(file)
		must(t, err)
		folder[path.Base(file)] = &fstest.MapFile{Data: data}
	}
	return folder
}

// edit replaces a text in one of a pack's files.
func edit(t *testing.T, folder fstest.MapFS, file, old, replacement string) fstest.MapFS {
	t.Helper()
	before, after, found := strings.Cut(string(folder[file].Data), old)
	if !found {
		t.Fatalf("%s lacks %q", file, old)
	}
	folder[file].Data = []byte(before + replacement + after)
	return folder
}

func newFixture(t *testing.T, folder fs.FS, model modelclient.Client) *fixture {
	t.Helper()
	pack, err := policy.Compile("pack", folder)
	must(t, err)
	scenario, err := orchestrator.LoadScenario("pack", folder, pack.Info())
	must(t, err)
	dir := t.TempDir()
	conn := serve(t, server.Config{DataDir: dir, Packs: []*policy.Pack{pack}})
	token, err := datadir.Dir(dir).Token()
	must(t, err)

	f := &fixture{t: t}
	f.Orchestrator = &orchestrator.Orchestrator{
		Conn:     conn,
		Pack:     pack.Info(),
		Scenario: scenario,
		Out:      &f.out,
		OutDir:   t.TempDir(),
		Model: modelFunc(func(ctx context.Context, req request) (message, error) {
			f.requests = append(f.requests, req)
			return model.Complete(ctx, req)
		}),
		Approver: func(ctx context.Context, a *pb.Approval) (bool, error) {
			ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
			req := &pb.ResolveApprovalRequest{ApprovalId: a.ApprovalId, Approve: !f.reject}
			_, err := pb.NewPolicyServiceClient(conn).ResolveApproval(ctx, req)
			return true, err
		},
	}
	return f
}

// serve starts a server, and connects to it. Unary calls lose their deadlines, so
// that a slow machine fails no test.
func serve(t *testing.T, config server.Config) *grpc.ClientConn {
	t.Helper()
	s, err := server.New(t.Context(), config)
	must(t, err)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	go func() { _ = s.Serve(l) }() // it ends at Stop
	t.Cleanup(func() { must(t, s.Stop(context.Background())) })
	conn, err := grpc.NewClient(l.Addr().String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithUnaryInterceptor(withoutDeadline),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64*pb.MaxRequestBytes)),
	)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func withoutDeadline(
	ctx context.Context, method string, req, reply any,
	cc *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption,
) error {
	if method != pb.PolicyService_AwaitApproval_FullMethodName { // which Ctrl-C must end
		ctx = context.WithoutCancel(ctx)
	}
	return invoke(ctx, method, req, reply, cc, opts...)
}

// mustEndAs runs the scenario, and checks how the run ends.
func (f *fixture) mustEndAs(want pb.RunStatus) {
	f.t.Helper()
	if got, err := f.Run(f.t.Context()); got != want || err != nil {
		f.t.Fatalf("Run = %v, %v; want %v\n%s", got, err, want, &f.out)
	}
}

// wantPrinted checks how many lines of the output match a pattern.
func (f *fixture) wantPrinted(want int, pattern string) {
	f.t.Helper()
	matches := regexp.MustCompile("(?m)"+pattern).FindAllString(f.out.String(), -1)
	if got := len(matches); got != want {
		f.t.Errorf("%d matches of %#q, want %d, in:\n%s", got, pattern, want, &f.out)
	}
}

func (f *fixture) trace() string {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(f.OutDir, "traces", "latest.jsonl"))
	must(f.t, err)
	return string(data)
}

// texts returns all that a run let out, by where it went.
func (f *fixture) texts() map[string]string {
	return map[string]string{"requests": f.sent(), "trace": f.trace(), "output": f.out.String()}
}

// sent is all the text of the requests that the model received.
func (f *fixture) sent() string {
	var all strings.Builder
	for _, req := range f.requests {
		all.Write(req.Schema)
		for _, m := range req.Messages {
			all.WriteString(m.Content)
		}
	}
	return all.String()
}

// propose returns a well-formed reply that claims to be the last, with some of
// its keys replaced by the key and value pairs in changes.
func propose(action string, changes ...any) string {
	reply := map[string]any{
		"action":       action,
		"target":       "Habitat Module 4",
		"rationale":    "It is called for.",
		"evidence_ids": []string{"TEL-001"},
		"runbook_id":   "RB-PRESSURE-01",
		"finished":     true,
	}
	for i := 0; i < len(changes); i += 2 {
		reply[changes[i].(string)] = changes[i+1]
	}
	data, _ := json.Marshal(reply)
	return string(data)
}

func script(replies ...string) modelclient.Client { return modelclient.Script(replies) }

func always(reply string) modelclient.Client {
	return modelFunc(func(context.Context, request) (message, error) {
		return message{Role: modelclient.RoleAssistant, Content: reply}, nil
	})
}
