package starter

import (
	"fmt"
	"slices"
	"strings"

	"example.com/interlock/internal/packspec"
)

const privateLabel = "private"

// Both only ask, so a wrong guess never stops a tool from being used.
var (
	staysIn = packspec.Rule{
		ID:        "stays-in",
		Require:   "!('" + privateLabel + "' in labels)",
		Otherwise: packspec.NeedApproval,
	}
	afterUntrusted = packspec.Rule{
		ID:            "after-untrusted",
		OnceUntrusted: true,
		Otherwise:     packspec.NeedApproval,
	}
)

// A draftedTool is a tool that the draft keeps.
type draftedTool struct {
	guess
	name     string
	action   *packspec.Action
	comments map[string]string // for its author, by key
	call     string            // a step of a suite that fits its schema, if one could be made up
}

// proposeFlow labels the tools that seem to read private data, and gives rules to those that seem
// to send. They matter once an author takes off the need for approval.
func proposeFlow(tools []*draftedTool) {
	hasLabel := slices.ContainsFunc(tools, func(t *draftedTool) bool { return t.readsPrivate })
	for _, t := range tools {
		if t.readsPrivate {
			t.action.Labels = []packspec.Label{{Name: privateLabel}}
			t.comments["labels"] = "A guess: this tool reads private data."
		}
		if t.sends() && hasLabel {
			t.action.Rules = append(t.action.Rules, staysIn)
		}
		if t.delivers || t.fetches && !hasLabel {
			t.action.Rules = append(t.action.Rules, afterUntrusted)
		}
		if t.sends() {
			t.comments["rules"] = "A guess: this tool can send data out, if only in an address. " +
				"These ask even with no needs."
		}
	}
}

// proposeRedaction returns the kinds to redact, and the pack's lines for them. It leaves out iban,
// which an agent needs in order to pay, and any kind that a tool takes.
func proposeRedaction(tools []*draftedTool) (kinds []string, lines string) {
	kinds = packspec.Names(wordsOfKinds)
	readsPrivate, edits := false, false
	for _, t := range tools {
		readsPrivate, edits = readsPrivate || t.readsPrivate, edits || t.edits
		kinds = slices.DeleteFunc(kinds, func(kind string) bool { return slices.Contains(t.takes, kind) })
	}
	line := fmt.Sprintf("redact: [%s]\n\n", strings.Join(kinds, ", "))
	switch {
	case !readsPrivate || len(kinds) == 0:
		return nil, ""
	case edits:
		const why = "# A guess: a tool here edits, and would write the marks back. If none does, add\n"
		return nil, why + "# " + line
	}
	return kinds, "# A guess: private data may hold these, and no tool needs them.\n" + line
}
