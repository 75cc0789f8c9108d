package runbook

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
)

// An index leads from evidence to the runbooks that it could concern, so that the
// others cost a decision next to nothing.
type index struct {
	runbooks []*runbook            // by id; the rest refers to their places here
	keywords map[string][]*keyword // by first word
	triggers map[condition.Fact]*trigger
	fields   []string // those of the triggers
	always   []int    // runbooks whose condition has no trigger
}

// A trigger is a fact that lets the conditions of some runbooks hold.
type trigger struct{ runbooks []int }

func newIndex(byID map[string]*runbook) index {
	x := index{keywords: map[string][]*keyword{}, triggers: map[condition.Fact]*trigger{}}
	for _, id := range packspec.Names(byID) {
		x.runbooks = append(x.runbooks, byID[id])
	}
	uses := countUses(x.runbooks)
	for i, rb := range x.runbooks {
		for _, text := range rb.Keywords {
			x.addKeyword(appendWords(nil, text), i)
		}
		switch {
		case rb.when == nil:
		case rb.when.Needs() == nil:
			x.always = append(x.always, i)
		default:
			for _, fact := range uses.leastShared(rb.when.Needs()) {
				x.addTrigger(fact, i)
			}
		}
	}
	return x
}

// factUses counts how often the runbooks' conditions need each fact.
type factUses map[condition.Fact]int

func countUses(runbooks []*runbook) factUses {
	uses := factUses{}
	for _, rb := range runbooks {
		if rb.when == nil {
			continue
		}
		for _, fact := range slices.Concat(rb.when.Needs()...) {
			uses[fact]++
		}
	}
	return uses
}

// leastShared picks the need to index a runbook by. Any one would do, and this one
// triggers the fewest others.
func (uses factUses) leastShared(needs []condition.Need) condition.Need {
	total := func(need condition.Need) (n int) {
		for _, fact := range need {
			n += uses[fact]
		}
		return n
	}
	return slices.MinFunc(needs, func(a, b condition.Need) int { return cmp.Compare(total(a), total(b)) })
}

func (x *index) addTrigger(fact condition.Fact, runbook int) {
	t := x.triggers[fact]
	if t == nil {
		t = new(trigger)
		x.triggers[fact] = t
	}
	t.runbooks = append(t.runbooks, runbook)
	if !slices.Contains(x.fields, fact.Field) {
		x.fields = append(x.fields, fact.Field)
	}
}

// findTriggers adds to found the facts that a trusted item makes so.
func (x *index) findTriggers(content *structpb.Struct, found map[*trigger]bool) {
	for _, field := range x.fields {
		fact := condition.Fact{Field: field, Value: content.Fields[field].GetStringValue()}
		if t := x.triggers[fact]; t != nil {
			found[t] = true
		}
	}
}

// candidates returns the runbooks whose condition may hold, or fail: those that the
// triggers found lead to or, with every, those of any trigger.
func (x *index) candidates(found map[*trigger]bool, every bool) []int {
	all := slices.Clone(x.always)
	if every {
		for _, t := range x.triggers {
			all = append(all, t.runbooks...)
		}
	} else {
		for t := range found {
			all = append(all, t.runbooks...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
