package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"example.com/interlock/guard"
	"example.com/interlock/internal/datadir"
	"example.com/interlock/internal/memconn"
	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A policyServer is a connection to a real server in this process.
type policyServer struct {
	*grpc.ClientConn
	pb.PolicyServiceClient
	operatorToken string
}

func servePolicy(t testing.TB, pack *policy.Pack) *policyServer {
	data := t.TempDir()
	s := must(server.New(t.Context(), server.Config{DataDir: data, Packs: []*policy.Pack{pack}}))
	conn := must(memconn.Dial(s.Serve))
	t.Cleanup(func() {
		_ = conn.Close()
		_ = s.Stop(context.Background())
	})
	return &policyServer{conn, pb.NewPolicyServiceClient(conn), must(datadir.Dir(data).Token())}
}

// A rig is an agent, a gateway, a real server and a tool server in a process of its own.
type rig struct {
	*policyServer
	t        *testing.T
	agent    *mcp.ClientSession
	journal  string
	progress chan *mcp.ProgressNotificationParams
	changes  chan struct{}
	down     atomic.Value // the name of a method that fails, or "*"
	awaiting atomic.Int32 // calls that wait for an operator
	cancels  atomic.Int32 // that the gateway has read
	hangUp   func()
	stop     context.CancelFunc
	ended    chan struct{}
}

// setup says how a rig differs from the usual.
type setup struct {
	more    string // of the policy, which ends in its actions
	version string // the agent's
	agent   mcp.ClientOptions
	tools   func(s *guard.ToolServer, journal string)
}

func newRig(t *testing.T, s setup) *rig {
	t.Helper()
	dir := t.TempDir()
	pack := must(policy.CompileFiles(map[string]string{"policy.yaml": string(must(os.ReadFile("testdata/policy.yaml"))) + s.more}))
	r := &rig{
		t: t, journal: filepath.Join(dir, "journal"), ended: make(chan struct{}),
		policyServer: servePolicy(t, pack),
		progress:     make(chan *mcp.ProgressNotificationParams, 100), changes: make(chan struct{}, 100),
	}
	config := guard.MCPConfig{Policy: r, Pack: pack.Info(), Log: t.Output(), Tools: guard.ToolServer{
		Command: []string{must(os.Executable()), "tool-server", r.journal}, Stderr: io.Discard, Timeout: time.Minute,
	}}
	if s.tools != nil {
		s.tools(&config.Tools, r.journal)
	}
	near, far := mcp.NewInMemoryTransports()
	var life context.Context
	life, r.stop = context.WithCancel(context.Background())
	go func() {
		defer close(r.ended)
		if err := guard.ServeMCP(life, config, &mcp.LoggingTransport{Transport: far, Writer: r}); err != nil && r.down.Load() == nil {
			t.Error(err)
			_ = must(far.Connect(life)).Close()
		}
	}()
	s.agent.ProgressNotificationHandler = func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { r.progress <- req.Params }
	s.agent.ToolListChangedHandler = func(context.Context, *mcp.ToolListChangedRequest) { r.changes <- struct{}{} }
	r.agent = must(mcp.NewClient(&mcp.Implementation{Name: "agent"}, &s.agent).Connect(t.Context(), near, &mcp.ClientSessionOptions{ProtocolVersion: s.version}))
	r.hangUp = sync.OnceFunc(func() {
		_ = r.agent.Close()
		<-r.ended
	})
	t.Cleanup(r.hangUp)
	return r
}

// Write takes the log of the agent's connection.
func (r *rig) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "notifications/cancelled") {
		r.cancels.Add(1)
	}
	return len(line), nil
}

func (r *rig) Invoke(ctx context.Context, method string, req, resp any, options ...grpc.CallOption) error {
	if down := r.down.Load(); down == "*" || down == path.Base(method) {
		return status.Error(codes.Unavailable, "the server is down")
	}
	if method == pb.PolicyService_AwaitApproval_FullMethodName {
		r.awaiting.Add(1)
		defer r.awaiting.Add(-1)
	}
	return r.ClientConn.Invoke(ctx, method, req, resp, options...)
}

// try calls a tool, and returns its result as one line.
func (r *rig) try(ctx context.Context, name, arguments string) string {
	result, err := r.agent.CallTool(ctx, &mcp.CallToolParams{Meta: mcp.Meta{"progressToken": arguments}, Name: name, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return err.Error()
	}
	var parts []string
	if result.IsError {
		parts = append(parts, "ERROR")
	}
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok && text.Meta == nil {
			parts = append(parts, text.Text)
		} else {
			parts = append(parts, encode(block))
		}
	}
	if result.StructuredContent != nil {
		parts = append(parts, encode(result.StructuredContent))
	}
	return strings.Join(parts, " | ")
}

func (r *rig) call(name, arguments string) string { return r.try(r.t.Context(), name, arguments) }

// start makes a call in the background.
func (r *rig) start(ctx context.Context, name, arguments string) <-chan string {
	result := make(chan string, 1)
	go func() { result <- r.try(ctx, name, arguments) }()
	return result
}

func encode(v any) string { return string(must(json.Marshal(v))) }

// reached returns the tool server's journal.
func (r *rig) reached() string {
	data, _ := os.ReadFile(r.journal)
	return strings.TrimSpace(string(data))
}

func (r *rig) tools() string {
	var names []string
	for tool, err := range r.agent.Tools(r.t.Context(), nil) {
		names = append(names, must(tool, err).Name)
	}
	return strings.Join(names, " ")
}

func (r *rig) asOperator() context.Context {
	return metadata.AppendToOutgoingContext(r.t.Context(), "authorization", "Bearer "+r.operatorToken)
}

func (r *rig) runs() []*pb.RunSummary {
	return must(r.ListRuns(r.asOperator(), new(pb.ListRunsRequest))).Runs
}

func (r *rig) pending() []*pb.Approval {
	return must(r.ListApprovals(r.asOperator(), new(pb.ListApprovalsRequest))).Approvals
}

func (r *rig) resolve(approve bool) {
	r.t.Helper()
	pending := r.pending()
	equal(r.t, "pending approvals", len(pending), 1)
	must(r.ResolveApproval(r.asOperator(), &pb.ResolveApprovalRequest{ApprovalId: pending[0].ApprovalId, Approve: approve, Note: "not today"}))
}

// record sums up the ledger of the connection's one run.
func (r *rig) record() string {
	r.t.Helper()
	runs := r.runs()
	equal(r.t, "runs", len(runs), 1)
	var words []string
	for stream := must(r.ExportTrace(r.t.Context(), &pb.ExportTraceRequest{RunId: runs[0].RunId})); ; {
		resp, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return strings.Join(words, " ")
		}
		switch e := must(trace.Open(must(resp, err).Entry)); {
		case e.GetDecision() != nil:
			words = append(words, pb.Word(e.GetDecision().Verdict))
		case e.GetActionResult() != nil:
			words = append(words, pb.Word(e.GetActionResult().Outcome))
		case e.GetActionWithdrawn() != nil:
			words = append(words, "withdrawn")
		case e.GetRunEnded() != nil:
			words = append(words, pb.Word(e.GetRunEnded().Status))
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %.900v\nwant %.900v", what, got, want)
	}
}

func contains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Fatalf("%.900q lacks %q", got, part)
		}
	}
}

// eventually waits for something that another goroutine or process will bring about.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never true: " + what)
		}
	}
}
