package packspec_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
)

const diskPage = "---\nwhen: 'true'\nprohibited_actions: [wipe]\n---\n# Disk full\n\nFree some space.\n"

// withPages returns a pack whose runbooks are pairs of a name and a text.
func withPages(pages ...string) *document.Folder {
	files := map[string]string{
		"team/policy.yaml": "{format: 1, name: ops, actions: {wipe: {}}, runbooks: runbooks/}",
	}
	for i := 0; i < len(pages); i += 2 {
		files["team/runbooks/"+pages[i]] = pages[i+1]
	}
	return openPack(files)
}

func TestARunbookIsTheSameHoweverItIsSaved(t *testing.T) {
	const want = `[{"id":"disk","title":"Disk full","procedure":["Free some space."],` +
		`"when":"true","prohibited_actions":["wipe"]}]`
	edited := func(from, to string) []string {
		return []string{"disk.md", strings.ReplaceAll(diskPage, from, to)}
	}
	for name, pages := range map[string][]string{
		"plain":      {"disk.md", diskPage},
		"BOM":        {"disk.md", "\ufeff" + diskPage},
		"CRLF":       edited("\n", "\r\n"),
		"CR":         edited("\n", "\r"),
		"hard space": edited("# ", "#\u00a0"),
		"spaces":     edited("---\n", "\n--- \n"),
		"dots":       edited("]\n---", "]\n..."),
		"underlined": edited("# Disk full\n", "Disk full\n===="),
		"titled":     edited("when:", "title: Disk full\nwhen:"),
		"site keys":  edited("when:", "date: 2024-01-02\ntags: [a]\nlast-updated: x\nx-rota: b\nwhen:"),
		"subfolder":  {"db/old/disk.MD", diskPage},
		"clutter": {
			"disk.md", diskPage, "disk.md~", diskPage, "disk.md.bak", diskPage, ".#disk.md", "\xff",
			"~$disk.md", "\xff", ".trash/disk.md", diskPage, "graph.png", "\xff",
			"README.md", "Write:\n\nwhen: ...", "_index.md", "---\ntitle: All\nweight: 1\n---\n",
		},
	} {
		folder := withPages(pages...)
		if got := packspec.Inline(mustLoad(t, folder).Runbooks); got != want {
			t.Errorf("%s: got %s", name, got)
		}
		if got := packspec.Inline(load(t, folder.Texts()).Runbooks); got != want {
			t.Errorf("%s: stored, got %s", name, got)
		}
		if len(folder.Texts()) != 2 || folder.Warnings() != nil {
			t.Errorf("%s: read %v, with %v", name, packspec.Names(folder.Texts()), folder.Warnings())
		}
	}
}

func TestTheProcedureLosesNoText(t *testing.T) {
	blocks := []string{
		"```sh\n# not a heading\n\n- df -h\nwhen: never\n---\n```",
		"## Steps",
		"1. Look:\n   - at /var\n\n     and below\n   - at /tmp",
		"2. ~~~\n   du\n\n   ~~~",
		"| Disk | Most |\n|---|---|\n| a | 90% |",
		"Two lines\nof prose.\n\n    indented code",
		"---",
	}
	page := "---\nprocedure: [First.]\n---\n" + strings.Join(blocks, "\n\n") + "\n- a\n- b"
	runbook := mustLoad(t, withPages("disk.md", page)).Runbooks[0]
	want := append(append([]string{"First."}, blocks...), "- a", "- b")
	if diff := cmp.Diff(want, runbook.Procedure); diff != "" || runbook.Title != "Steps" {
		t.Errorf("the title is %q\n%s", runbook.Title, diff)
	}
}

func TestNoControlOfARunbookIsLostInSilence(t *testing.T) {
	for page, want := range map[string]string{
		"---\nprohibited_action: [wipe]\n---\n":             `a.md:2:1: unknown key "prohibited_action"`,
		"\n---\nid: a\nprohibited_actions: wipe\n---\n":     "a.md:4:21: runbooks.0.prohibited_actions",
		"---\nparams:\n  prohibited_actions: [wipe]\n---\n": "a.md:3:3: prohibited_actions has no effect",
		"---\nid: a\n---\nprohibited_actions: [wipe]\n---":  "a.md:4:1: this is a runbook's key",
		"---\nwhen: 'true'\n# Title\n":                      "a.md:1:1: the front matter is not closed",
		"# Title\n---\nwhen: 'true'\n---\n":                 "a.md:3:1: this is a runbook's key",
		"+++\nwhen = 'true'\n+++\n":                         "a.md:2:1: this is a runbook's key",
		"---\n- when\n---\n":                                "the front matter is not a mapping",
		"---\nid: a\nid: b\n---\n":                          "a.md:3:1: ",
		"Only notes.":                                       "1:55: team/runbooks holds no runbook",
	} {
		expectFault(t, withPages("a.md", page), want)
	}
	expectFault(t, withPages("Disk full.md", diskPage), "add id to the front matter")
	expectFault(t, withPages("README.md", "---\nprohibitedActions: [wipe]\n---\n"), "unknown key")

	folder := withPages("a.md", "---\ndraft: true\n---\n", "b.md.txt", diskPage, "notes.md", "Notes.")
	mustLoad(t, folder)
	warnings := strings.Join(folder.Warnings(), "\n")
	for _, want := range []string{"a.md:2:1: warning", "b.md.txt:1:1: warning", "notes.md:1:1: warning"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no %s in %s", want, warnings)
		}
	}
}
