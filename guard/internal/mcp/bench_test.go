package mcp_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/protobuf/types/known/structpb"

	interlock "example.com/interlock/clients/go"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const sampleResult = `# Payments

The service takes a card payment, and writes it to the orders table. It retries a
declined call twice, with a pause of one second. Owner: the checkout team.
`

// BenchmarkGateway takes turns among three things, and compares their medians: a
// call straight to a tool server, the same call through the real interlock mcp
// with its own server, and a bare Authorize and RecordOutcome of that call on a
// server in this process.
func BenchmarkGateway(b *testing.B) {
	ctx, dir := b.Context(), b.TempDir()
	binary := filepath.Join(dir, "interlock")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../../../cmd/interlock").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	calling := func(command ...string) func() {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Stderr = io.Discard
		session := must(mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil))
		b.Cleanup(func() { _ = session.Close() })
		return func() {
			result := must(session.CallTool(ctx, &mcp.CallToolParams{Name: "quick", Arguments: map[string]any{"path": "/srv/app/README.md"}}))
			if got := result.Content[0].(*mcp.TextContent).Text; got != sampleResult {
				b.Fatal(got)
			}
		}
	}
	conn := servePolicy(b, must(policy.Compile("", os.DirFS("testdata"))))
	call := interlock.ToolCall("quick", `{"path":"/srv/app/README.md"}`)
	call.RunId = must(conn.StartRun(ctx, &pb.StartRunRequest{Pack: "bench"})).RunId
	tools := []string{must(os.Executable()), "quiet-tool-server", filepath.Join(dir, "journal")}
	ways := []func(){
		calling(tools...),
		calling(append([]string{binary, "mcp", "--data", dir, "--pack", "testdata", "--"}, tools...)...),
		func() {
			id := must(conn.Authorize(ctx, call)).DecisionId
			must(conn.RecordOutcome(ctx, &pb.RecordOutcomeRequest{DecisionId: id, Outcome: pb.Outcome_OUTCOME_EXECUTED, Result: structpb.NewStringValue(sampleResult)}))
		},
	}
	times := make([][]time.Duration, len(ways))
	for b.Loop() {
		for i, way := range ways {
			start := time.Now()
			way()
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 { return float64(slices.Sorted(slices.Values(times[i]))[len(times[i])/2]) }
	direct, added, bare := median(0), median(1)-median(0), median(2)
	b.ReportMetric(added/1000, "added-µs")
	b.ReportMetric(added/direct, "added/direct")
	b.ReportMetric(added/bare, "added/bare")
}
