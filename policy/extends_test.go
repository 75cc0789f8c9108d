package policy_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/interlock/policy"
)

func TestARevisionKeepsTheBaseThatItWasCompiledOn(t *testing.T) {
	pack := inline("extends: mars")
	files := pack.Files()
	equal(t, slices.Sorted(maps.Keys(files)), []string{".base/policy.yaml", "policy.yaml"})
	equal(t, pack.Info().Name, "p")
	equal(t, len(must(policy.CompileRevision(pack.Info().Revision, files)).Runbooks()), 3)

	// This is the same pack as a release with another mars stored it.
	files[".base/policy.yaml"] = "{format: 1, name: mars, actions: {OLD: {}}}"
	older := must(policy.CompileFiles(files))
	equal(t, older.Info().Actions[0].Name, "OLD")
	equal(t, older.Files(), files)
	equal(t, older.Info().Revision == pack.Info().Revision, false)
}

func TestCompileReachesNoOtherFolder(t *testing.T) {
	_, err := compileText("format: 1\nname: p\nextends: ../base")
	equal(t, errorSays(err, `p/policy.yaml:3:10: extends: "../base" is not a shipped pack`), true)
}

func TestAnExtendingPackHasOnlyItsOwnMutants(t *testing.T) {
	const base = `format: 1
name: base
limits: {turns: 3, calls: 5, approval_lifetime: 5m}
actions:
  pay:
    parameters: {properties: {amount: {type: number}}, required: [amount]}
    needs: [approval]
    rules: [{id: cap, require: args.amount <= 100}, {id: some, require: args.amount > 0}]
`
	pack := must(policy.CompileFiles(map[string]string{
		".base/policy.yaml": base,
		"policy.yaml": `format: 1
name: team
extends: ../base
disable: [cap]
limits: {turns: 7, approval_lifetime: 1m}
actions: {pay: {rules: [{id: cap, require: args.amount <= 50}]}}
`,
	}))
	var names []string
	for _, mutant := range must(pack.Mutants(nil)) {
		names = append(names, mutant.Name)
		text := must(mutant.Compile()).Files()["policy.json"]
		equal(t, strings.Contains(text, `"some"`) && !strings.Contains(text, "extends"), true)
	}
	equal(t, names, []string{
		"pay has no rule cap",
		"rule cap of pay tests <= 51, not <= 50",
		"a run has turns 8, not 7",
		"an approval lasts twice as long",
	})
}

func TestEachShippedPackCanBeExtended(t *testing.T) {
	for _, name := range []string{"checkout", "files", "lab", "mars", "olympus", "support"} {
		pack := inline("extends: " + name + "\nscreen: {patterns: [zebra]}")
		mutants := must(pack.Mutants(nil))
		equal(t, len(mutants), 1)
		equal(t, len(must(mutants[0].Compile()).Info().Actions), len(pack.Info().Actions))
	}
}

func TestAPackPutsItsOwnDataBeneathAShippedOne(t *testing.T) {
	const text = "{format: 1, name: p, extends: support, data: {fraud: {file: fraud.txt}}}"
	pack := must(policy.Compile("p", fstest.MapFS{
		"policy.yaml": {Data: []byte(text)},
		"fraud.txt":   {Data: []byte("0000000042\n")},
	}))
	own := must(pack.ReadData("fraud", "own.txt", strings.NewReader("0000000042\n")))
	equal(t, pack.Data()["fraud"].Digest(), own.Digest())
	equal(t, pack.Data()["limits"].Digest(), inline("extends: support").Data()["limits"].Digest())
	equal(t, pack.DataFiles(), map[string]string{"fraud": "fraud.txt", "limits": ".base/limits.csv"})
	equal(t, len(pack.Files()), 2)
}

func TestAFaultInARunbooksConditionIsPlacedInItsPage(t *testing.T) {
	const page = "\ufeff---\r\ntitle: Disk\r\nwhen: >-\r\n  size(events) > 0\r\n  && nonsense\r\n---\r\n"
	_, err := policy.Compile("p", fstest.MapFS{
		"policy.yaml":   {Data: []byte("{format: 1, name: p, actions: {a: {}}, runbooks: books}")},
		"books/disk.md": {Data: []byte(page)},
	})
	if !errorSays(err, "p/books/disk.md:5:6: runbook disk") {
		t.Fatal(err)
	}
}
