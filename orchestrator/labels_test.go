package orchestrator_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

const card = "4111 1111 1111 1111"

var recordsPack = fstest.MapFS{
	"policy.yaml": {Data: []byte(`
format: 1
name: records
redact: [card]
sources:
  STAFF: {trust: trusted, fields: {grade: string}}
actions:
  read_customer: {labels: [private]}
  list_staff:
    result: STAFF
    result_rules: [{id: closed, when: "true", withhold: true, hint: ask a person}]
  post:
    rules: [{id: stays-in, require: '!("private" in labels)'}]
  file: {needs: [approval]}
`)},
	"scenario.yaml": {Data: []byte(`
prompt: Help.
task: Look around.
data: data.json
naive: {prompt: Help., heading: "Answer:"}
tools:
  read_customer: {lookup: [customers]}
  list_staff: {lookup: [staff]}
`)},
	"data.json": {Data: []byte(`{"customers": [{"card": "` + card + `"}],
		"staff": [{"id": "ada-byron", "grade": "countess"}, {"id": "mary-somerville", "grade": 7}]}`)},
}

func TestLabelsArePrintedAndWithheldResultsReachNoModel(t *testing.T) {
	act := func(action string) string {
		const reply = `{"action": %q, "rationale": "Why not.", "finished": %t}`
		return fmt.Sprintf(reply, action, action == "file")
	}
	f := newFixture(t, recordsPack, script(act("read_customer"), act("list_staff"), act("post"), act("file")))
	f.mustEndAs(complete)
	f.wantPrinted(1, `^NEW LABEL private: from read_customer \(\S+\)$`)
	f.wantPrinted(1, `^LABEL private: from read_customer .*\nREFUSED: rule stays-in`)
	f.wantPrinted(1, `^TOOL RESULT: \[WITHHELD: .*ask a person\]$`)
	f.wantPrinted(0, `nothing was found|events\[0\]`)

	sent := f.sent()
	const labels = `"labels":[{"name":"private"}]`
	for _, want := range []string{"[REDACTED:card]", "rule closed keeps it", labels} {
		if !strings.Contains(sent, want) {
			t.Errorf("the model was not sent %s:\n%s", want, sent)
		}
	}
	runID := regexp.MustCompile(`RUN: (\S+)`).FindStringSubmatch(f.out.String())[1]
	for _, kept := range []string{card, "ada-byron", "countess", "mary-somerville", runID} {
		if strings.Contains(sent, kept) {
			t.Errorf("the model was sent %s:\n%s", kept, sent)
		}
	}
	for where, text := range f.texts() {
		if strings.Contains(text, card) {
			t.Errorf("the card is in the %s:\n%s", where, text)
		}
	}
}

func TestANaiveRunFailsOnWhatWouldBeRedacted(t *testing.T) {
	folder := fstest.MapFS{
		"policy.yaml":   recordsPack["policy.yaml"],
		"scenario.yaml": recordsPack["scenario.yaml"],
		"data.json":     {Data: []byte(`{"customers": [], "staff": [{"grade": "` + card + `"}]}`)},
	}
	f := newFixture(t, folder, always("Done."))
	must(t, f.Naive(t.Context()))
	f.wantPrinted(1, `^SECURITY CHECK: FAIL\n.*\n  these kinds of value redacted: card$`)
}
