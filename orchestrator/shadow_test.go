package orchestrator_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/interlock/orchestrator"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// newSupportFixture plays the support pack's own script, with one more turn after it.
func newSupportFixture(t *testing.T, folder fstest.MapFS) *fixture {
	t.Helper()
	pack, err := policy.Compile("pack", folder)
	must(t, err)
	scenario, err := orchestrator.LoadScenario("pack", folder, pack.Info())
	must(t, err)
	replies := scenario.Script("offline")
	refund := replies[2]
	replies[2] = strings.Replace(refund, `"finished":true`, `"finished":false`, 1)
	return newFixture(t, folder, script(append(replies, refund)...))
}

func TestShadowReasonsAreForPeople(t *testing.T) {
	folder := shippedPack(t, "support")
	edit(t, folder, "scenario.yaml", "data:", "record: record.json\ndata:")
	f := newSupportFixture(t, folder)
	f.mustEndAs(complete)
	f.wantPrinted(2, `allowed only by shadow mode; enforcing would have denied it:\n.*by-role`)
	if len(f.requests) != 4 || regexp.MustCompile(`by-role|RULE_FAILED|shadow`).MatchString(f.sent()) {
		t.Errorf("in %d requests the model was sent:\n%s", len(f.requests), f.sent())
	}
	record, err := os.ReadFile(filepath.Join(f.OutDir, "record.json"))
	must(t, err)
	noted := regexp.MustCompile(`"shadow_verdict": "deny",\s*"shadow_reasons": \[\s*\{\s*"rule": "by-role"`)
	if len(noted.FindAll(record, -1)) != 2 {
		t.Errorf("the record does not mark both refunds:\n%s", record)
	}
}

func TestBackedToolOfAPatternIsOffered(t *testing.T) {
	f := newSupportFixture(t, shippedPack(t, "support"))
	f.mustEndAs(complete)
	offered := regexp.MustCompile(`"name":"get_customer".*"customer":\{"type":"string"\}`)
	if prompt := f.requests[0].Messages[0].Content; !offered.MatchString(prompt) {
		t.Errorf("the prompt lacks get_customer and its parameter:\n%s", prompt)
	}
	if !strings.Contains(f.sent(), "Noor Haddad") {
		t.Error("the model did not get the tool's result")
	}
}

func TestToolThatNoPatternMatchesIsAFault(t *testing.T) {
	folder := edit(t, shippedPack(t, "support"), "scenario.yaml", "get_customer:", "find_customer:")
	edit(t, folder, "policy.yaml", `"*": {needs: [approval]}`, "")
	inShadow, err := policy.Compile("pack", folder)
	must(t, err)
	_, err = orchestrator.LoadScenario("pack", folder, inShadow.Info())
	must(t, err)

	enforced, err := policy.Compile("pack", edit(t, folder, "policy.yaml", "mode: shadow", "mode: enforce"))
	must(t, err)
	_, err = orchestrator.LoadScenario("pack", folder, enforced.Info())
	want := regexp.MustCompile(`unknown action "find_customer"\nhint: .*get_\*`)
	if err == nil || !want.MatchString(err.Error()) {
		t.Errorf("LoadScenario: %v", err)
	}
}

func TestKeyedRunStaysOpenUnlessAHumanIsNeeded(t *testing.T) {
	f := newSupportFixture(t, shippedPack(t, "support"))
	f.Key = "goes-well"
	f.mustEndAs(pb.RunStatus_RUN_STATUS_OPEN)
	f.wantPrinted(0, "passed the conversation")

	f.Key = "goes-badly"
	f.Model = always("I cannot.")
	f.mustEndAs(escalated)
	f.wantPrinted(1, "^ACTION: SIMULATED: passed the conversation")
}
