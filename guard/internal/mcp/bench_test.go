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
	dir := b.TempDir()
	tools := []string{must(os.Executable()), "quiet-tool-server", filepath.Join(dir, "journal")}
	gateway := []string{buildInterlock(b, dir), "mcp", "--data", dir, "--pack", "testdata", "--"}
	ways := []func(){
		toolCaller(b, tools),
		toolCaller(b, slices.Concat(gateway, tools)),
		bareCaller(b),
	}
	times := make([][]time.Duration, len(ways))
	for b.Loop() {
		for i, way := range ways {
			start := time.Now()
			way()
			times[i] = append(times[i], time.Since(start))
		}
	}
	direct := median(times[0])
	added := median(times[1]) - direct
	bare := median(times[2])
	b.ReportMetric(added/1000, "added-µs")
	b.ReportMetric(added/direct, "added/direct")
	b.ReportMetric(added/bare, "added/bare")
}

func buildInterlock(b *testing.B, dir string) (binary string) {
	binary = filepath.Join(dir, "interlock")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../../../cmd/interlock")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return binary
}

// toolCaller starts an MCP server, and returns a function that calls its tool once.
func toolCaller(b *testing.B, command []string) func() {
	ctx := b.Context()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = io.Discard
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil)
	session := must(client.Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil))
	b.Cleanup(func() { _ = session.Close() })
	return func() {
		result := must(session.CallTool(ctx, &mcp.CallToolParams{
			Name:      "quick",
			Arguments: map[string]any{"path": "/srv/app/README.md"},
		}))
		if got := result.Content[0].(*mcp.TextContent).Text; got != sampleResult {
			b.Fatal(got)
		}
	}
}

// bareCaller returns a function that authorizes and records the same call, with no tool.
func bareCaller(b *testing.B) func() {
	ctx := b.Context()
	conn := servePolicy(b, must(policy.Compile("", os.DirFS("testdata"))))
	call := interlock.ToolCall("quick", `{"path":"/srv/app/README.md"}`)
	call.RunId = must(conn.StartRun(ctx, &pb.StartRunRequest{Pack: "bench"})).RunId
	return func() {
		decision := must(conn.Authorize(ctx, call))
		must(conn.RecordOutcome(ctx, &pb.RecordOutcomeRequest{
			DecisionId: decision.DecisionId,
			Outcome:    pb.Outcome_OUTCOME_EXECUTED,
			Result:     structpb.NewStringValue(sampleResult),
		}))
	}
}

// median is in nanoseconds.
func median(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return float64(sorted[len(sorted)/2])
}
