package server

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

const payOne = `{"action": {"name": "pay", "properties": {"amount": 1}}}`

// withoutBudgets are the edits that let a batch's items be decided side by side.
var withoutBudgets = []string{
	"budgets:\n  daily: {max: 3, window: 24h}", "",
	"rules: [{id: daily, argument: amount, adds_to: daily}]", "",
}

func batchOf(semantic string, items ...string) string {
	options := fmt.Sprintf(`"options": {"evaluations_semantic": %q, "unknown": 1}`, semantic)
	return changed(options, `"evaluations": [`+strings.Join(items, ",")+`]`)
}

func times(n int, items ...string) []string { return slices.Repeat(items, n) }

func TestAuthZENBatchDefaults(t *testing.T) {
	f := serveAuthZEN(t, Limits{})
	f.evaluates(evaluationsPath, annEchoes, "true")
	f.evaluates(evaluationsPath, changed(`"evaluations": []`), "true")
	f.evaluates(evaluationsPath, `{"evaluations": [`+annEchoes+`, {}]}`, "[true false 400 REQUEST_INVALID]")

	const items = `"evaluations": [{}, {"context": {"other": 1}}, {"context": null}, 7,
		{"context": {}, "resource": {"id": "A-2"}}]`
	f.evaluates(evaluationsPath, changed(actionNamed("edit"), `"context": {"locked": 1}`, items),
		"[false RULE_FAILED true false RULE_FAILED false 400 REQUEST_INVALID false 400 REQUEST_INVALID]")
}

func TestAuthZENBatchSemantics(t *testing.T) {
	const unknown = `{"action": {"name": "rob"}}`
	for _, c := range []struct {
		semantic   string
		items      []string
		want, used string
	}{
		{"execute_all", times(5, payOne), "[true true true false BUDGET_LIMIT false BUDGET_LIMIT]", "3"},
		{"deny_on_first_deny", []string{payOne, unknown, payOne}, "[true false ACTION_UNKNOWN]", "1"},
		{"deny_on_first_deny", []string{"7", payOne}, "[false 400 REQUEST_INVALID]", "0"},
		{"deny_on_first_deny", times(2, payOne), "[true true]", "2"},
		{"permit_on_first_permit", []string{unknown, payOne, payOne}, "[false ACTION_UNKNOWN true]", "1"},
	} {
		f := serveAuthZEN(t, Limits{})
		f.evaluates(evaluationsPath, batchOf(c.semantic, c.items...), c.want)
		used := must(f.ListBudgets(f.operator, new(pb.ListBudgetsRequest))).Budgets[0].Used
		equal(t, c.semantic, used, c.used)
	}
}

func TestAuthZENLargestBatchKeepsItsOrderWithinTightLimits(t *testing.T) {
	f := serveAuthZEN(t, Limits{OpenRuns: 1, Calls: 4}, withoutBudgets...)
	batch := batchOf("execute_all", times(250, "{}", "{}", "{"+actionNamed("GET")+"}", "{}")...)
	want := fmt.Sprint(times(250, "true", "true", "false RULE_FAILED", "true"))
	f.evaluates(evaluationsPath, batch, want)
	must(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "bank", Principal: annPrincipal()}))
}

func annPrincipal() *structpb.Struct { return must(structpb.NewStruct(map[string]any{"id": "ann"})) }

func TestAuthZENRefusesABatchWhole(t *testing.T) {
	f := serveAuthZEN(t, Limits{})
	large := `"context": {"note": "` + strings.Repeat("x", 5000) + `"}`
	thousand := `"evaluations": [` + strings.Join(times(1000, "{}"), ",") + `]`
	for want, body := range map[string]string{
		"400 a batch may have 1000":        batchOf("execute_all", times(1001, "{}")...),
		"400 the defaults would take":      changed(large, thousand),
		"400 options.evaluations_semantic": batchOf("first", "{}"),
		"400 or permit_on_first_permit":    batchOf("", "{}"),
		"400 options: it is a string":      changed(`"options": "all"`, thousand),
		"400 evaluations: it is an object": changed(`"evaluations": {}`),
		"400 subject: it is a string":      changed(`"subject": "ann"`, thousand),
	} {
		refusesWith(t, f.send("POST", evaluationsPath, body), want)
	}
	equal(t, "entries", f.entries(), int64(0))
}

func TestAuthZENRefusalReachesAClientThatReadsOnlyAfterSending(t *testing.T) {
	f := serveAuthZEN(t, Limits{})
	address := f.http.listener.Addr().String()
	body := `{"evaluations": [` + strings.Join(times(100_000, annEchoes), ",") + `]}`
	request := must(http.NewRequest("POST", "http://"+address+evaluationsPath, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/json")
	conn := must(net.Dial("tcp", address))
	defer func() { _ = conn.Close() }()
	ok(t, request.Write(conn))
	reply, err := http.ReadResponse(bufio.NewReader(conn), request)
	ok(t, err)
	defer func() { _ = reply.Body.Close() }()
	equal(t, "status", reply.StatusCode, http.StatusRequestEntityTooLarge)
}

func TestAuthZENRateLimitInABatch(t *testing.T) {
	f := serveAuthZEN(t, Limits{Rate: 0.001}) // one call, and no other for a quarter of an hour
	batch := batchOf("execute_all", times(3, payOne)...)
	f.evaluates(evaluationsPath, batch, "[true false 429 RATE_LIMITED false 429 RATE_LIMITED]")
	refusesWith(t, f.send("POST", evaluationsPath, batch), "429 calls a second")
	refusesWith(t, f.send("POST", evaluationPath, annEchoes), "429 calls a second")
}

// BenchmarkAuthZENBatch compares a hundred evaluations in one batch with as many requests.
func BenchmarkAuthZENBatch(b *testing.B) {
	f := serveAuthZEN(b, Limits{}, withoutBudgets...)
	batch, want := batchOf("execute_all", times(100, "{}")...), fmt.Sprint(times(100, "true"))
	b.Run("batch", func(b *testing.B) {
		for b.Loop() {
			f.evaluates(evaluationsPath, batch, want)
		}
	})
	b.Run("requests", func(b *testing.B) {
		for b.Loop() {
			for range 100 {
				f.evaluates(evaluationPath, annEchoes, "true")
			}
		}
	})
}
