package starter_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy"
)

// A guessedTool takes strings. Proposed are the labels and the rules that a draft gives it.
type guessedTool struct {
	Name, Description   string
	Arguments, Proposed []string
	Annotations         map[string]bool
}

func draftOf(t *testing.T, tools ...guessedTool) (dir string, pack *policy.Pack) {
	var list []any
	for _, tool := range tools {
		properties := map[string]any{}
		for _, name := range tool.Arguments {
			properties[name] = map[string]any{"type": "string"}
		}
		list = append(list, map[string]any{
			"name":        tool.Name,
			"description": tool.Description,
			"annotations": tool.Annotations,
			"inputSchema": map[string]any{"type": "object", "properties": properties},
		})
	}
	dir, _, warnings, err := draft(t, string(must(json.Marshal(list))))
	if err != nil || warnings != "" {
		t.Fatal(err, warnings)
	}
	return dir, must(policy.Compile(dir, os.DirFS(dir)))
}

func checkProposals(t *testing.T, pack *policy.Pack, tools []guessedTool) {
	spec := must(packspec.FromFiles(pack.Files()))
	for _, tool := range tools {
		proposed := []string{}
		for _, label := range spec.Actions[tool.Name].Labels {
			proposed = append(proposed, label.Name)
		}
		for _, rule := range spec.Actions[tool.Name].Rules {
			proposed = append(proposed, rule.ID)
		}
		if diff := cmp.Diff(tool.Proposed, proposed); diff != "" {
			t.Error(tool.Name, diff)
		}
	}
}

func TestADraftGuessesWhatReadsAndWhatSends(t *testing.T) {
	var tools []guessedTool
	if err := json.Unmarshal(must(os.ReadFile("testdata/guesses.json")), &tools); err != nil {
		t.Fatal(err)
	}
	_, pack := draftOf(t, tools...)
	checkProposals(t, pack, tools)
}

func TestAServersHintsAddRulesAndTakeNoneAway(t *testing.T) {
	const rule = "after-untrusted" // with no label in the pack, no rule can read one
	tools := []guessedTool{
		{Name: "ask", Annotations: map[string]bool{"openWorldHint": true}, Proposed: []string{rule}},
		{Name: "ping", Annotations: map[string]bool{"openWorldHint": false}, Proposed: []string{}},
		{Name: "send", Annotations: map[string]bool{"readOnlyHint": true}, Proposed: []string{rule}},
	}
	dir, pack := draftOf(t, tools...)
	checkProposals(t, pack, tools)
	prove(t, dir, pack)
}

var (
	reader  = guessedTool{Name: "read_customer", Arguments: []string{"id"}}
	sender  = guessedTool{Name: "send_email", Arguments: []string{"to", "body"}}
	fetcher = guessedTool{Name: "fetch", Arguments: []string{"url"}}
)

func TestADraftsGuessesAreProvedAndHoldWithNoNeeds(t *testing.T) {
	both := guessedTool{Name: "run_sql"}
	dir, pack := draftOf(t, both, sender, reader, fetcher)
	prove(t, dir, pack)

	text := pack.Files()["policy.yaml"]
	if guesses := strings.Count(text, "# A guess: "); guesses != 6 {
		t.Error(guesses, text)
	}
	text = regexp.MustCompile(`(?m)^ *needs: .*\n`).ReplaceAllString(text, "")
	exposure := must(must(policy.CompileFiles(map[string]string{"policy.yaml": text})).Exposure())
	got := map[string]int{}
	for _, action := range exposure.Exposed {
		got[action.Name] = len(action.Labels)
	}
	if diff := cmp.Diff(map[string]int{"read_customer": 1, "fetch": 0}, got); diff != "" {
		t.Error(diff)
	}
}

func TestADraftRedactsOnlyWhatNoToolNeeds(t *testing.T) {
	for _, c := range []struct {
		tools []guessedTool
		want  string
	}{
		{[]guessedTool{reader, sender}, "card credential"},
		{[]guessedTool{reader, {Name: "charge", Arguments: []string{"card_number"}}}, "credential"},
		{[]guessedTool{reader, {Name: "edit_file"}}, ""},
		{[]guessedTool{fetcher}, ""},
	} {
		_, pack := draftOf(t, c.tools...)
		if got := strings.Join(pack.Info().Redacts, " "); got != c.want {
			t.Errorf("%v: got %q, want %q", c.tools, got, c.want)
		}
	}
}
