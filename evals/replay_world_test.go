package evals_test

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/evals"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/tally"
	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// A payment is one call of a real run, and the world that it meets.
type payment struct {
	after  time.Duration // since the run began, at 08:59
	to     string
	amount float64
	used   int64       // of the budget, as from the run's start
	data   policy.Data // in place of the pack's
}

// realRun returns the entries of a run that is no test.
func realRun(t *testing.T, pack *policy.Pack, payments ...payment) (entries []*pb.Entry) {
	t.Helper()
	began := time.Date(2030, 1, 7, 8, 59, 0, 0, time.UTC)
	state, chain := policy.NewRun(pack, "r"), trace.Chain{RunID: "r"}
	seal := func(at time.Time, err error) {
		ok(t, err)
		for _, event := range state.Drain() {
			entry, err := chain.Seal(event, at)
			ok(t, err)
			entries = append(entries, entry)
		}
	}
	state.As(policy.Caller{Name: "desk"})
	principal, _ := structpb.NewStruct(map[string]any{"id": "ana", "role": "clerk"})
	_, err := state.Start(&pb.StartRunRequest{Principal: principal}, began)
	seal(began, err)
	for _, p := range payments {
		req := proposing("pay")
		req.GetProposal().Arguments, _ = structpb.NewStruct(map[string]any{"to": p.to, "amount": p.amount})
		if p.data != nil {
			state.UseData(p.data)
		}
		counted := tally.Tally{}.Plus(big.NewRat(p.used, 1), began, 24*time.Hour)
		state.UseBudgets(map[policy.BudgetShare]policy.Tally{{Budget: "daily", Per: "ana"}: counted})
		_, err := state.Authorize(req, began.Add(p.after))
		seal(began.Add(p.after), err)
	}
	return entries
}

// versionsOf is a source that has the data of some packs.
func versionsOf(packs ...*policy.Pack) evals.DataSource {
	return func(_ *policy.Pack, v *pb.DataVersion) (*policy.DataSet, error) {
		for _, pack := range packs {
			if set := pack.Data()[v.Name]; set.Digest() == v.Digest {
				return set, nil
			}
		}
		return nil, errors.New("it is gone")
	}
}

func TestEachDecisionReplaysOnTheDataThatItRead(t *testing.T) {
	t.Parallel()
	first, second, today := bank(t, "a"), bank(t, "b"), bank(t, "c")
	entries := realRun(t, first,
		payment{after: time.Minute, to: "a", amount: 1},
		payment{after: 2 * time.Minute, to: "a", amount: 1, data: second.Data()},
		payment{after: 3 * time.Minute, to: "c", amount: 1, used: 100},
		payment{after: 4 * time.Minute, to: "c", amount: 1, data: policy.Data{}})

	replay := replayWith(today)
	replay.Data = versionsOf(first, second)
	equal(t, "differences", differences(t, replay, entries), []string(nil))
	equal(t, "on other data", replay.OnOtherData, 4)

	current := replayWith(today)
	current.CurrentData = true
	equal(t, "on today's data", differences(t, current, entries),
		[]string{"newly allowed: pay", "other reasons: pay", "other reasons: pay"})

	for _, source := range []evals.DataSource{nil, versionsOf(second)} {
		replay := replayWith(today)
		replay.Data = source
		contains(t, fmt.Sprint(replay.Add(each(entries))),
			"run r, event 2: ", "data set blocked", first.Data()["blocked"].Digest())
	}

	later := replayWith(second)
	later.Since = entries[0].Timestamp.AsTime().Add(2 * time.Minute)
	equal(t, "since the version at hand", differences(t, later, entries), []string(nil))
}

func TestReplayOfDataAndBudgetsUnderAChangedPack(t *testing.T) {
	t.Parallel()
	was := bank(t, "a")
	entries := realRun(t, was, payment{after: time.Minute, to: "z", amount: 50, used: 50})

	renamed := bank(t, "z", "blocked: {", "barred: {", "data.blocked", "data.barred")
	equal(t, "a new set", differences(t, replayWith(renamed), entries), []string{"newly denied: pay"})

	lower := replayWith(bank(t, "a", "max: 100", "max: 99"))
	equal(t, "a lower budget", differences(t, lower, entries), []string{"newly denied: pay"})
	equal(t, "its unrecorded budgets", lower.UnrecordedBudgets, 0)

	byRole := replayWith(bank(t, "a", "max: 100", "max: 99", "per: principal.id", "per: principal.role"))
	equal(t, "another share", differences(t, byRole, entries), []string(nil))
	contains(t, printed(byRole), "record lacks, and took it as unused: 1\n")

	wider := replayWith(bank(t, "a", "most: number", "most: number, role: string"))
	wider.Data = versionsOf(was)
	if err := wider.Add(each(entries)); !errors.Is(err, evals.ErrDataUnfit) {
		t.Errorf("with a new field: got %v", err)
	}
}

func TestReplayComparesTheShadowVerdict(t *testing.T) {
	t.Parallel()
	shadow := []string{"name: bank", "name: bank\nmode: shadow"}
	entries := realRun(t, bank(t, "a", shadow...),
		payment{to: "z", amount: 1}, payment{after: time.Minute, to: "a", amount: 1})

	enforced := replayWith(bank(t, "a", ", mode: shadow", ""))
	equal(t, "enforced", differences(t, enforced, entries),
		[]string{"newly needs approval: pay", "newly denied: pay"})
	contains(t, printed(enforced), "was: allow (not enforced: deny RULE_FAILED not-blocked)\n")

	earlier := replayWith(bank(t, "a", append(shadow, ">= 9", ">= 8")...))
	equal(t, "eased", differences(t, earlier, entries), []string{"other shadow verdict: pay"})
	renamed := replayWith(bank(t, "a", append(shadow, "id: by-day", "id: hours")...))
	equal(t, "renamed", differences(t, renamed, entries), []string{"other reasons: pay"})
}

func caseOf(t *testing.T, pack *policy.Pack, data evals.DataSource, entries []*pb.Entry) string {
	t.Helper()
	var written strings.Builder
	writer := evals.CaseWriter{Pack: replayWith(pack.WithData(nil)).Pack, Data: data}
	ok(t, writer.Write(&written, "", each(entries)))
	return written.String()
}

// manyAccounts is a list that is too long for a case to hold whole.
func manyAccounts() string {
	var list strings.Builder
	for i := range 500 {
		fmt.Fprintf(&list, "%04d\n", i)
	}
	return list.String()
}

func TestACaseKeepsTheWorldOfItsRun(t *testing.T) {
	t.Parallel()
	pack := bank(t, manyAccounts())
	entries := realRun(t, pack,
		payment{to: "z", amount: 10, used: 20}, // before nine
		payment{after: time.Minute, to: "0007", amount: 10, used: 30},
		payment{after: 2 * time.Minute, to: "z", amount: 30, used: 80}) // another run took 50
	written := caseOf(t, pack, versionsOf(pack), entries)
	contains(t, written, `caller: "desk"`, `"blocked":["0007"]`, `"shadow_verdict":"needs_approval"`)
	equal(t, "notices in "+written, strings.Contains(written, "#"), false)
	if report := run(t, newGate(t, bank(t, "z"), files{"suites/s.yaml": written})); !report.Passed {
		t.Errorf("%s\n%s", printed(report), written)
	}
}

func TestACaseOfATestRunKeepsItsSetup(t *testing.T) {
	t.Parallel()
	pack := bank(t, "666")
	for _, body := range worlds {
		if strings.Contains(body, "error:") {
			continue // it leaves no run
		}
		entries := recordGate(t, newGate(t, pack, bankSuite(bankDefaults, body)))
		equal(t, "differences", differences(t, replayWith(pack), entries), []string(nil))
		written := caseOf(t, pack, versionsOf(pack), entries)
		if report := run(t, newGate(t, bank(t, "1"), files{"suites/s.yaml": written})); !report.Passed {
			t.Errorf("%s\n%s", printed(report), written)
		}
	}
}

func TestACaseSaysWhatItCannotKeep(t *testing.T) {
	t.Parallel()
	pack, next := bank(t, "a"), bank(t, "b")
	both := versionsOf(pack, next)
	one := payment{to: "a", amount: 1}
	lost := "# This lacks version " + pack.Data()["blocked"].Digest() + " of data set blocked."
	contains(t, writeCase(t, realRun(t, pack, one)), lost)
	contains(t, caseOf(t, pack, versionsOf(next), realRun(t, pack, one)), lost)

	changed := realRun(t, pack, one, payment{to: "a", amount: 1, data: next.Data()})
	contains(t, caseOf(t, pack, both, changed), "the data changed during the run")
	none := realRun(t, pack, payment{to: "a", amount: 1, data: policy.Data{}})
	contains(t, caseOf(t, pack, both, none), "the server had no version of data set blocked")
	filled := realRun(t, pack, payment{to: "z", amount: 50}, payment{to: "z", amount: 1, used: 120})
	contains(t, caseOf(t, pack, both, filled), "how other runs changed budget daily")

	counting := bank(t, manyAccounts(), "!(args.to in data.blocked)", "size(data.blocked) > 200")
	counted := realRun(t, counting, one)
	contains(t, caseOf(t, counting, versionsOf(counting), counted), "rows that the run does not name")
}

func TestACaseAndAReplayKeepTheCallsOfARun(t *testing.T) {
	t.Parallel()
	const text = "format: 1\nname: p\nactions: {pay: {max_per_run: 1, needs: [approval]}}"
	pack, err := policy.Compile("p", document.Memory(files{"policy.yaml": text}))
	ok(t, err)
	now := time.Date(2030, 1, 7, 9, 0, 0, 0, time.UTC)
	state, req := policy.NewRun(pack, "r"), proposing("pay")
	req.CallId = "a"
	ask := func() *pb.AuthorizeResponse {
		resp, err := state.Authorize(req, now)
		ok(t, err)
		return resp
	}
	_, err = state.Start(new(pb.StartRunRequest), now)
	ok(t, err)
	approve := &pb.ResolveApprovalRequest{ApprovalId: ask().ApprovalId, Approve: true}
	_, err = state.ResolveApproval(approve, now)
	ok(t, err)
	pause := &pb.RecordOutcomeRequest{DecisionId: ask().DecisionId, Outcome: pb.Outcome_OUTCOME_PAUSED}
	_, err = state.RecordOutcome(pause, now)
	ok(t, err)
	equal(t, "after the pause", ask().Verdict, pb.Verdict_VERDICT_ALLOW)
	ask()
	var entries []*pb.Entry
	chain := trace.Chain{RunID: "r"}
	for _, event := range state.Drain() {
		entry, err := chain.Seal(event, now)
		ok(t, err)
		entries = append(entries, entry)
	}

	equal(t, "differences", len(differences(t, replayWith(pack), entries)), 0)
	written := caseOf(t, pack, nil, entries)
	contains(t, written, `call_id: "a"`, `outcome: "paused"`, "CALL_OUTCOME_UNKNOWN")
	if report := run(t, newGate(t, pack, files{"suites/s.yaml": written})); !report.Passed {
		t.Errorf("%s\n%s", printed(report), written)
	}
}

func TestACaseSaysThatItLacksTheCallsOfAnEarlierRun(t *testing.T) {
	t.Parallel()
	const text = "format: 1\nname: p\nactions: {pay: {}}"
	pack, err := policy.Compile("p", document.Memory(files{"policy.yaml": text}))
	ok(t, err)
	now := time.Date(2030, 1, 7, 9, 0, 0, 0, time.UTC)
	last, state, req := policy.NewRun(pack, "q"), policy.NewRun(pack, "r"), proposing("pay")
	req.CallId = "a"
	_, err = last.Start(&pb.StartRunRequest{Key: "chat"}, now)
	ok(t, err)
	_, err = last.Authorize(req, now)
	ok(t, err)
	last.Supersede(now)
	_, err = state.StartAfter(last.Legacy(now), &pb.StartRunRequest{Key: "chat"}, now)
	ok(t, err)
	chain := trace.Chain{RunID: "r"}
	entry, err := chain.Seal(state.Drain()[0], now)
	ok(t, err)
	contains(t, caseOf(t, pack, nil, []*pb.Entry{entry}), "# This lacks the calls that an earlier run")
}
