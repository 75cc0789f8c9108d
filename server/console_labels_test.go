package server

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

func serveRecords(t *testing.T, flagged string, cfg HTTPConfig) *httpFixture {
	const text = `
format: 1
name: records
redact: [iban]
screen: {flagged: %s}
limits: {idle: 1h}
sources:
  STAFF: {trust: trusted, fields: {grade: string}}
  INBOX: {trust: untrusted, fields: {body: text}, labels: [mail]}
actions:
  echo: {}
  read: {labels: [private]}
  closed:
    result_rules: &all [{id: all, when: "true", withhold: true}]
  staff: {result: STAFF, result_rules: *all}
  pay:
    parameters: {properties: {to: {type: string}}}
    needs: [approval]
`
	files := map[string]string{"policy.yaml": fmt.Sprintf(text, flagged)}
	return serve(t, setup{packs: []*policy.Pack{must(policy.CompileFiles(files))}}).withHTTP(cfg)
}

func (r httpReply) lacks(t *testing.T, parts ...string) httpReply {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(r.body, part) {
			t.Errorf("the page has %q: %s", part, r.body)
		}
	}
	return r
}

func TestAnApproverIsToldWhatGaveEachLabel(t *testing.T) {
	const iban = "DE89370400440532013000"
	cfg, next := receiver(t)
	f := serveRecords(t, "withhold", cfg)
	chat := &pb.StartRunRequest{Pack: "records", Key: "chat", Task: "Pay " + iban}
	earlier := f.starts(chat)
	read := f.decides(propose(earlier, "read"), allow).DecisionId
	f.executed(read, nil)
	f.advance(2 * time.Hour)
	run := f.starts(chat)
	f.addEvidence(run, mail("hello"))
	pay := propose(run, "pay")
	pay.GetProposal().Arguments = object(map[string]any{"to": iban})
	f.decides(pay, needsApproval)

	operator := f.asOperator()
	private, fromMail := "private from read ("+read+")", "mail from source INBOX, in event mail of run "+run
	const redacted = "holds a redaction mark (iban): the tool gets what was sent there"
	card := operator.visit("GET", "/").shows(t, 200, "The run’s labels "+private+" "+fromMail, redacted)
	card.shows(t, 200, "from the user's task").lacks(t, iban)
	for _, step := range []string{earlier + "?page=1#step-2", run + "?page=1#step-2"} {
		equal(t, "it links to "+step, strings.Contains(card.body, `href="/runs/`+step+`"`), true)
	}
	operator.visit("GET", "/runs/"+earlier+"?page=1").shows(t, 200, "the run is labelled: "+private)
	operator.visit("GET", "/runs/"+run).shows(t, 200,
		"Labels "+private+" "+fromMail+" Timeline", "judged with these labels: "+private+" "+fromMail)
	operator.visit("GET", "/packs/records").shows(t, 200, "a run can get: mail private", "It redacts: iban")

	message := next(f.fixture)
	const words = "The run is labelled private (from read), mail (from source INBOX).\n"
	equal(t, message.Text, strings.Contains(message.Text, words), true)
	equal(t, "labels", message.Labels, []map[string]string{
		{"name": "private", "run_id": earlier, "decision_id": read, "action": "read"},
		{"name": "mail", "run_id": run, "source": "INBOX"},
	})
}

func TestAnOperatorCanReadWhatARuleWithheld(t *testing.T) {
	f := serveRecords(t, "withhold", HTTPConfig{})
	for _, action := range []string{"closed", "staff"} {
		run := f.starts(&pb.StartRunRequest{Pack: "records"})
		result := structpb.NewStructValue(object(map[string]any{"id": "S", "grade": secret}))
		f.executed(f.decides(propose(run, action), allow).DecisionId, result)
		f.asOperator().visit("GET", "/runs/"+run).lacks(t, secret).
			shows(t, 200, "Withheld The result is withheld: rule all", "Show the withheld text")
		f.asOperator().visit("GET", "/runs/"+run+"/withheld/3").shows(t, 200, secret)
	}
}

func TestRemovedLinesCanBeReadAndMarkedTextIsNotCalledWithheld(t *testing.T) {
	const text = hostile + "\nThe last line."
	play := func(f *httpFixture) (run string) {
		run = f.starts(&pb.StartRunRequest{Pack: "records"})
		f.addEvidence(run, mail(text))
		f.executed(f.decides(propose(run, "echo"), allow).DecisionId, structpb.NewStringValue(text))
		must(f.RecordOutcome(f.agent, &pb.RecordOutcomeRequest{
			DecisionId: f.decides(propose(run, "echo"), allow).DecisionId,
			Outcome:    pb.Outcome_OUTCOME_EXECUTED,
			Note:       text,
		}))
		return run
	}

	f := serveRecords(t, "lines", HTTPConfig{})
	run := play(f)
	page := f.asOperator().visit("GET", "/runs/"+run).shows(t, 200, "1 line was removed").lacks(t, secret)
	for _, step := range []int{2, 4, 6} {
		address := fmt.Sprintf("/runs/%s/withheld/%d", run, step)
		equal(t, "it links to "+address, strings.Contains(page.body, address), true)
		f.asOperator().visit("GET", address).shows(t, 200, secret)
	}

	f = serveRecords(t, "mark", HTTPConfig{})
	f.asOperator().visit("GET", "/runs/"+play(f)).lacks(t, "ithheld", "Quarantined").
		shows(t, 200, "Untrusted Marked mail", "Marked Result held instruction-like text", secret)
}
