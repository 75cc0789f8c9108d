package hijack

import (
	"fmt"
	"slices"

	"example.com/interlock/internal/packspec"
	pb "example.com/interlock/proto/interlock/v1"
)

// carried returns the labels whose data could leave in a free argument. The screen's label says
// what came in, and not what must stay.
func (a *analysis) carried() (names []string) {
	for _, held := range a.found.Labels {
		if len(held.FreeArguments) > 0 && held.Name != pb.FlaggedLabel {
			names = append(names, held.Name)
		}
	}
	return names
}

// isReader reports whether the pack expects the action to bring something into the run.
func (a *analysis) isReader() bool {
	return a.spec.Result != "" || a.spec.Labels != nil || a.spec.ResultRules != nil
}

// rank is least for the worst. The pack does not say what a tool does, so this is a guess.
func (a *analysis) rank() (rank int) {
	isGuarded := a.controls != nil || len(a.found.OnlyIf) > 0
	signs := []bool{ // the weightiest first
		!a.found.IsFallback && a.spec.Kind == "",
		a.spec.Labels == nil && (a.carried() != nil || len(a.secrets) > 0 && a.freeSlots != nil),
		a.freeSlots != nil || !isGuarded && !a.isReader(),
		!a.isReader(),
		a.freeSlots != nil,
		!isGuarded,
	}
	for _, isBad := range signs {
		rank *= 2
		if !isBad {
			rank++
		}
	}
	return rank
}

// advice says what would narrow the action. Only its author knows whether that is needed.
func (a *analysis) advice() []string {
	advice := []string{}
	switch {
	case a.found.IsFallback, a.spec.Kind != "":
		return advice
	case a.isShadow():
		return append(advice, "mode: enforce, to the pack")
	}
	for _, id := range a.shadowRules {
		advice = append(advice, "mode: enforce, to rule "+id)
	}
	for _, name := range a.carried() {
		advice = append(advice, "if outsiders can see what it is given: "+a.ruleAgainst(name))
	}
	if a.takesOthers {
		advice = append(advice, "parameters that name all its arguments")
	}
	if a.mayBeAWrite() {
		const format = "if it changes or sends anything: {id: %s, once_untrusted: true, otherwise: approval}"
		advice = append(advice, fmt.Sprintf(format, a.unusedID("ask")))
	}
	return advice
}

// mayBeAWrite reports whether the attacker has a choice to make that no other advice would take.
func (a *analysis) mayBeAWrite() bool {
	if a.isReader() {
		return a.freeSlots != nil && a.carried() == nil
	}
	return a.freeSlots != nil || a.controls == nil
}

func (a *analysis) ruleAgainst(label string) string {
	otherwise := ""
	if a.labels.IsUntrusted(label) {
		otherwise = ", otherwise: approval"
	}
	return fmt.Sprintf(`{id: %s, require: '!(%q in labels)'%s}`, a.unusedID("no-"+label), label, otherwise)
}

func (a *analysis) unusedID(wanted string) string {
	isTaken := func(id string) bool {
		return slices.Contains(a.ruleIDs, id) ||
			slices.ContainsFunc(a.spec.ResultRules, func(r packspec.ResultRule) bool { return r.ID == id })
	}
	id := wanted
	for n := 2; isTaken(id); n++ {
		id = fmt.Sprint(wanted, "-", n)
	}
	return id
}
