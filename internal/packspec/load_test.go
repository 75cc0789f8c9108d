package packspec_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
)

func load(t *testing.T, files map[string]string) *packspec.Policy {
	t.Helper()
	policy, err := packspec.FromFiles(files)
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func TestEachPartKnowsWhereItIsWritten(t *testing.T) {
	policy := load(t, map[string]string{
		"policy.yaml": `format: 1
name: shop
runbooks: runbooks.yaml
actions:
  refund:
    rules:
      - {id: cap, require: "true"}
    after: [read]
`,
		"runbooks.yaml": "- id: FULL\n",
	})
	refund := policy.Actions["refund"]
	for want, got := range map[string]document.Position{
		"policy.yaml:5:3":   refund.KeyAt(),
		"policy.yaml:7:28":  refund.Rules[0].At("require"),
		"policy.yaml:7:9":   refund.Rules[0].At("hint"), // absent, so its rule
		"policy.yaml:8:13":  refund.After[0].At(),
		"runbooks.yaml:1:7": policy.Runbooks[0].At("id"),
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// An empty value can mean something else than an absent one, as parameters does.
func TestAPolicyIsWrittenBackAsItWas(t *testing.T) {
	const text = `{
		"format": 1, "name": "shop",
		"sources": {"LOGS": {"trust": "untrusted", "fields": {}}},
		"limits": {"sums": {"none": 0}},
		"actions": {
			"bare": {},
			"empty": {"parameters": {}, "needs": [], "after": [{"action": "bare", "arguments": {}}]},
			"planned": {"plan": {"target": "", "weight": 1, "cost": 1, "requires": {"a": null, "b": false}}}
		},
		"report": {"proof_rules": [{"id": "", "status": 0, "marker": "m", "ceiling": "low", "fixture": ""}]},
		"proposals": {},
		"screen": {"enabled": false}
	}`
	original := map[string]string{"policy.yaml": text, "fixtures.json": "{}"}
	files, err := load(t, original).Replace(original)
	if err != nil {
		t.Fatal(err)
	}
	if names := fmt.Sprint(packspec.Names(files)); names != "[fixtures.json policy.json]" {
		t.Errorf("the files are %s", names)
	}
	if diff := cmp.Diff(decode(t, text), decode(t, files["policy.json"])); diff != "" {
		t.Error(diff)
	}
}

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestAnActionReadsBackFromItsYAML(t *testing.T) {
	const hostile = "no\"\n    needs: []\n# {x: *y}"
	action := &packspec.Action{
		Needs:       []string{packspec.NeedApproval},
		Description: hostile,
		Parameters:  map[string]any{"properties": map[string]any{hostile: map[string]any{"maximum": 1e-7}}},
		Secrets:     []string{"on", hostile},
		Rules:       []packspec.Rule{{ID: "cap", Require: hostile}},
		MaxPerRun:   2,
		MCP:         packspec.ActionMCP{Unscreened: []string{"image"}},
	}
	text := "format: 1\nname: shop\nactions:\n" + action.YAML("true", map[string]string{"kind": hostile})
	read := load(t, map[string]string{"policy.yaml": text}).Actions["true"]
	if diff := cmp.Diff(packspec.Inline(action), packspec.Inline(read)); diff != "" {
		t.Errorf("%s\n%s", diff, text)
	}
}
