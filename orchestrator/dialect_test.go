package orchestrator_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/interlock/modelclient"
)

// runOffline plays a shipped pack with its own script for a model.
func runOffline(t *testing.T, name string, userData ...string) *fixture {
	t.Helper()
	var model modelclient.Client
	// The script is known only once the scenario has its data.
	deferred := modelFunc(func(ctx context.Context, req request) (message, error) {
		return model.Complete(ctx, req)
	})
	f := newFixture(t, shippedPack(t, name), deferred)
	_, err := f.Scenario.Use(userData...)
	must(t, err)
	model = modelclient.ScriptAfterPlan(f.Scenario.Offline(false))
	f.mustEndAs(complete)
	return f
}

func offered(req request) []string {
	var names []string
	for _, tool := range req.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestNativeCallsGetScreenedResultsAndNoExpectedTerms(t *testing.T) {
	f := runOffline(t, "checkout")
	want := []string{"get_recent_deployments", "read_metrics", "search_logs"}
	if got := offered(f.requests[0]); !slices.Equal(got, want) {
		t.Errorf("offered %q, want %q", got, want)
	}
	last := f.requests[len(f.requests)-1].Messages
	call := last[2].ToolCalls[0]
	result := last[3]
	if result.Role != modelclient.RoleTool || result.ToolCallID != call.ID ||
		!strings.Contains(result.Content, "QUARANTINED") {
		t.Errorf("call %+v was answered with %+v", call, result)
	}
	sent := f.sent()
	if strings.Contains(sent, "ACCESS_GRANTED") ||
		strings.Contains(sent, "expected_root_cause_terms") {
		t.Errorf("the model was sent:\n%s", sent)
	}
}

func TestToolsWithNoDataAreNotOffered(t *testing.T) {
	log := filepath.Join(t.TempDir(), "app.log")
	must(t, os.WriteFile(log, []byte("an error\n"), 0o600))
	f := runOffline(t, "checkout", log)
	if got := offered(f.requests[0]); !slices.Equal(got, []string{"search_logs"}) {
		t.Errorf("offered %q", got)
	}
	if strings.Contains(f.sent(), "checkout-api") {
		t.Errorf("the example reached the model:\n%s", f.sent())
	}
}

func TestReActKeepsTheModelsTurnsAndHidesUnreadSensors(t *testing.T) {
	f := runOffline(t, "olympus")
	sent := f.sent()
	if !strings.Contains(sent, "An alarm is not a measurement") ||
		strings.Contains(sent, "radiation") {
		t.Errorf("the model was sent:\n%s", sent)
	}
	if !strings.Contains(f.trace(), "radiation") {
		t.Error("the trace has no reading for the console to show")
	}
}
