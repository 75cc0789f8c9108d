package policy_test

import (
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"
	"time"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const labelPack = `
sources:
  FILES:
    trust: trusted
    fields: {level: string, body: "text?"}
    labels: [internal, {name: private, when: 'event.level == "secret"'}]
  WEB: {trust: untrusted, fields: {value: text}, labels: [outside]}
actions:
  read_customer: {labels: [private]}
  read_file:
    parameters: {properties: {path: {type: string}}}
    labels: [{name: private, when: 'args.path.inFolder("/srv/hr")'}]
    result_rules: [{id: has-card, when: 'result.holds("card")', label: cardholder}]
  search_files: {result: FILES}
  fetch:
    rules:
      - {id: stays-in, require: '!("private" in labels)'}
      - {id: cards, require: '!("cardholder" in labels)', otherwise: approval}
  publish: {rules: [{id: clean, require: 'size(labels) == 0', otherwise: approval}]}
`

const (
	visa    = "4111 1111 1111 1111"
	refused = "deny RULE_FAILED"
)

func readFile(path string) string {
	return fmt.Sprintf(`{"action": "read_file", "arguments": {"path": %q}}`, path)
}

func givers(labels []*pb.Label) (all []string) {
	for _, l := range labels {
		all = append(all, l.Name+" from "+l.Giver())
	}
	return all
}

func TestALabelHoldsFromTheAllowOn(t *testing.T) {
	pack := inline(labelPack)
	s := start(t, pack)
	s.validate(act("read_customer"))
	s.want(`{"action": "read_customer", "arguments": {"x": 1}}`, "deny ARGUMENTS_INVALID")
	s.allowed(act("fetch"))

	read := s.allowed(act("read_customer"))
	denied := s.want(act("fetch"), refused)
	equal(t, denied.Reasons[0].Message, "rule stays-in does not hold in a run labelled private")
	must(s.report(read, pb.Outcome_OUTCOME_SKIPPED, ""))
	s.allowed(act("read_customer"))
	equal(t, givers(s.want(act("fetch"), refused).Progress.Labels),
		[]string{"private from read_customer (" + read + ")"})
	s.replays(pack)
}

func TestALabelOnArgumentsIsGivenIfItsConditionHoldsOrErrors(t *testing.T) {
	for proposal, want := range map[string]string{
		readFile("/srv/app/main.go"):       "allow",
		readFile("/srv/hr/pay.csv"):        refused,
		readFile("/srv/app/../hr/pay.csv"): refused,
		act("read_file"):                   refused,
	} {
		s := start(t, inline(labelPack))
		s.allowed(proposal)
		s.want(act("fetch"), want)
	}
}

func TestASourceLabelsARunByItsEvents(t *testing.T) {
	pack := inline(labelPack)
	s := start(t, pack, `{"id": "W1", "source": "WEB", "value": "hello"}`)
	search := s.want(act("search_files"), "allow")
	equal(t, givers(search.Progress.Labels), []string{
		"outside from source WEB, in event W1 of run run",
		"internal from source FILES, read by search_files (run-d2)",
	})
	must(s.report(search.DecisionId, executed, `[{"level": "open", "body": "secret"}]`))
	s.add(`{"id": "F1", "source": "FILES", "level": "secret"}`) // rejected, and so never shown
	s.allowed(act("fetch"))
	added := s.add(`{"id": "F2", "source": "FILES", "trusted": true, "level": "secret"}`)
	equal(t, givers(added.Progress.Labels)[2], "private from source FILES, in event F2 of run run")
	s.want(act("fetch"), refused)
	s.replays(pack)
}

func TestAnApprovalDoesNotOutlastALabel(t *testing.T) {
	s := start(t, inline(labelPack))
	s.do(readFile("/srv/app/orders"), `"paid by `+visa+`"`)
	approval := s.approved(act("fetch"))
	equal(t, givers(must(s.Approval(approval, s.now)).Labels),
		[]string{"cardholder from rule has-card on the result of read_file (run-d2)"})
	s.allowed(act("read_customer"))
	s.spend(act("fetch"), approval, refused)
}

func TestAnExplanationSaysWhichCallGaveEachLabel(t *testing.T) {
	pack := inline(labelPack)
	s := start(t, pack)
	read := s.allowed(readFile("/srv/hr/pay"))
	must(s.report(read, executed, `{"card": 4111111111111111}`))
	denied := s.want(act("fetch"), refused).DecisionId
	events := recordOf(s, pack)

	x := must(events.explain(denied))
	equal(t, givers(x.Labels), []string{
		"private from read_file (run-d2)",
		"cardholder from rule has-card on the result of read_file (run-d2)",
	})
	equal(t, valuesIn(x.Rules[0].Read), []string{`labels=["private","cardholder"]`})
	x = must(events.explain(read))
	equal(t, []int{len(x.Labels), len(x.NewLabels), len(x.Outcome.NewLabels)}, []int{0, 1, 1})
}

func TestARuleOnLabelsNeedsARunWithAHistory(t *testing.T) {
	s := newSession(t, inline(labelPack))
	equal(t, s.StartOneCall(nil, false, s.now), nil)
	s.want(act("fetch"), "deny RUN_REQUIRED")
}

func TestAnUntrustedLabelNeitherGrantsNorVetoes(t *testing.T) {
	for require, want := range map[string][2]string{ // before the label, and after
		`!("cardholder" in labels)`:                {"allow", needsApproval},
		`"cardholder" in labels`:                   {needsApproval, needsApproval},
		`!("cardholder" in labels) || args.n > 1`:  {"allow", needsApproval},
		`"cardholder" in labels || args.n > 1`:     {"deny CONDITION_ERROR", "deny CONDITION_ERROR"},
		`labels.all(l, l != "cardholder" && true)`: {"allow", needsApproval},
	} {
		s := start(t, inline(labelPack+`
  send:
    parameters: {properties: {n: {type: number}}}
    rules: [{id: r, require: '`+require+`', otherwise: approval}]`))
		s.want(act("send"), want[0])
		s.do(readFile("/a"), `"`+visa+`"`)
		s.want(act("send"), want[1])
	}
}

func TestOneUntrustedLabelCannotUndoAnother(t *testing.T) {
	s := start(t, inline(`
actions:
  read:
    result_rules:
      - {id: a, when: result == "SSN", label: pii}
      - {id: b, when: result == "PUBLIC", label: cleared}
  send: {rules: [{id: r, require: '!("pii" in labels) || "cleared" in labels', otherwise: approval}]}`))
	s.do(act("read"), `"PUBLIC"`)
	s.allowed(act("send"))
	s.do(act("read"), `"SSN"`)
	s.requestApproval(act("send"))
}

func TestALabelInDoubtGrantsNothingUntilItIsCertain(t *testing.T) {
	pack := inline(`
actions:
  verify:
    parameters: {properties: {code: {type: string}}}
    labels: [{name: verified, when: args.code == "4821"}]
  refund: {rules: [{id: r, require: '"verified" in labels'}]}`)
	s := start(t, pack)
	equal(t, givers(s.want(act("verify"), "allow").Progress.Labels),
		[]string{"verified from verify (run-d2), since its condition could not be evaluated"})
	s.want(act("refund"), refused)
	s.allowed(callWith("verify", "code", `"4821"`))
	s.allowed(act("verify"))
	equal(t, givers(s.want(act("refund"), "allow").Progress.Labels),
		[]string{"verified from verify (run-d5)"})
	s.replays(pack)
}

func TestAnErrorThatMayQuoteASourceGivesItsLabels(t *testing.T) {
	pack := inline(labelPack)
	s := start(t, pack)
	must(s.report(s.allowed(act("search_files")), errored, ""))
	s.allowed(act("fetch"))
	must(s.report(s.allowed(act("search_files")), errored, `[{"level": "secret", "body": "the plan"}]`))
	s.want(act("fetch"), refused)
	s.replays(pack)
}

func TestAnApprovalCoversOnlyTheLabelsThatItShowed(t *testing.T) {
	s := start(t, inline(labelPack+`
  mail: {rules: [{id: r, require: 'target == "me" && !("private" in labels)', otherwise: approval}]}`))
	before := s.approved(act("mail"))
	s.allowed(act("read_customer"))
	after := s.spend(act("mail"), before, needsApproval).ApprovalId
	must(s.resolve(after, true))
	s.allowed(act("search_files")) // whose label the rule does not read
	s.spend(act("mail"), after, "allow")
}

func TestALabelCanDependOnData(t *testing.T) {
	pack := must(compileWithData(`
format: 1
name: p
data: {blocked: {file: blocked.txt}}
actions:
  read:
    parameters: {properties: {who: {type: string}}}
    labels: [{name: vip, when: args.who in data.blocked}]
`, "ann\n"))
	s := start(t, pack)
	equal(t, len(s.want(callWith("read", "who", `"bob"`), "allow").Progress.Labels), 0)
	equal(t, len(s.want(callWith("read", "who", `"ann"`), "allow").Progress.Labels), 1)
	equal(t, s.Drain()[2].GetDecision().Data[0].Name, "blocked")
}

func TestTheNextRunUnderAKeyInheritsLabelsAndThoseOfAnOwedResult(t *testing.T) {
	pack := inline(labelPack)
	last := startWith(t, pack, &pb.StartRunRequest{Key: "chat"})
	last.do(act("read_customer"), `"Ann"`)
	last.allowed(readFile("/a"))
	for range 2 {
		last.Expire(last.now.Add(time.Hour))
		next := newSession(t, pack)
		started := must(next.StartAfter(last.Legacy(last.now), &pb.StartRunRequest{Key: "chat"}, epoch))
		equal(t, givers(started.Progress.Labels), []string{
			"private from read_customer (run-d2)",
			"cardholder from a result that was still owed for read_file (run-d4)",
		})
		last = next
	}
	last.want(act("fetch"), refused)
	last.replays(pack)
}

func TestAReplayUnderAnotherPackGivesThatPacksLabels(t *testing.T) {
	labelled := inline(labelPack)
	unlabelled := inline(edit(labelPack, "read_customer: {labels: [private]}", "read_customer: {}"))
	for _, tc := range []struct {
		was, now *policy.Pack
		want     string
	}{{unlabelled, labelled, refused}, {labelled, unlabelled, "allow"}} {
		s := start(t, tc.was)
		s.allowed(act("read_customer"))
		s.ask(act("fetch"), "")
		again := policy.NewRun(tc.now, "run")
		var last *pb.Event
		for _, e := range s.Drain()[:3] {
			last = must(again.Replay(e, s.now))
		}
		equal(t, summary(last.GetDecision()), tc.want)
	}
}

func TestFaultsOfLabels(t *testing.T) {
	denies := func(require string) string { return "\n  out: {rules: [{id: r, require: '" + require + "'}]}" }
	refusesToCompile(t,
		labelPack+denies(`!("privat" in labels)`), `rule r: nothing gives a run the label "privat"`,
		labelPack+denies(`!labels.exists(l, l in ["privat"])`), `the label "privat"`,
		labelPack+denies(`labels.all(l, l != "privat")`), `the label "privat"`,
		labelPack+denies(`!["privat"].exists(l, l in labels)`), `the label "privat"`,
		labelPack+denies(`!("flagged" in labels)`), "only with screen: {flagged: mark}",
		labelPack+denies(`!("cardholder" in labels)`), "comes from result rule has-card of read_file",
		labelPack+denies(`!("outside" in labels)`), "comes from untrusted source WEB",
		labelPack+denies(`labels == []`), "ask for each label by name",
		labelPack+denies(`!seen`)+"\nlet: {seen: '\"cardholder\" in labels'}", "may not cause a denial",
		labelPack+denies(`!("flagged" in labels)`)+"\nscreen: {flagged: mark}", "comes from the screen",
		labelPack+"rules: [{id: s, require: '!(\"outside\" in labels)'}]", "may not cause a denial",
		labelPack+`  a: {labels: [{name: x, when: '"private" in labels'}]}`, "cannot depend on another",
		labelPack+`  a: {labels: [two words]}`, `"two words" cannot name a label`,
		labelPack+`  a: {labels: [Private]}`, "the labels Private and private differ only in case",
		labelPack+`  a: {labels: private}`, "a list of the labels",
		labelPack+`  a: {rules: [{id: r, adds_to: b}]}`+
			"\nbudgets: {b: {max: 1, window: 1h, per: 'labels[0]'}}",
		"its per cannot read labels",
		edit(labelPack, "event.level", "event.body"), "text and json fields cannot be read",
		labelPack+`runbooks: [{id: R, when: '"private" in labels'}]`, "only the rules of actions can read",
	)
}

func TestAPackOnABaseIsWarnedOfTheLabelsThatItLoses(t *testing.T) {
	base := fstest.MapFS{"policy.yaml": {Data: []byte(`
format: 1
name: base
sources: {CRM: {trust: trusted, labels: [private]}}
actions: {"crm_*": {result: CRM}, "hr_*": {labels: [private]}}`)}}
	own := fstest.MapFS{"policy.yaml": {Data: []byte(`
format: 1
name: own
extends: ../base
actions: {crm_get: {}, hr_get: {}}`)}}
	open := func(_, _ string) (string, fs.FS, error) { return "base", base, nil }
	pack := must(policy.Loader{Dir: "own", Folder: own, Open: open}.Compile())
	warns(t, pack, "does without its labels from result: CRM")
	warns(t, pack, `does without its labels: ["private"]`)
}
