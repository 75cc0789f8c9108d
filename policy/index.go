package policy

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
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
	shared := map[condition.Fact]int{}
	for _, id := range names(byID) {
		rb := byID[id]
		if x.runbooks = append(x.runbooks, rb); rb.when != nil {
			for _, fact := range slices.Concat(rb.when.Needs()...) {
				shared[fact]++
			}
		}
	}
	crowd := func(need condition.Need) (n int) {
		for _, fact := range need {
			n += shared[fact]
		}
		return n
	}
	for i, rb := range x.runbooks {
		for _, text := range rb.Keywords {
			x.addKeyword(words(text), i)
		}
		switch {
		case rb.when == nil:
		case rb.when.Needs() == nil:
			x.always = append(x.always, i)
		default: // any one need would do, and the least shared wakes the fewest
			for _, fact := range slices.MinFunc(rb.when.Needs(), func(a, b condition.Need) int { return cmp.Compare(crowd(a), crowd(b)) }) {
				x.addTrigger(fact, i)
			}
		}
	}
	return x
}

func (x *index) addKeyword(phrase []string, runbook int) {
	if len(phrase) == 0 {
		return
	}
	alike := x.keywords[phrase[0]]
	i := slices.IndexFunc(alike, func(k *keyword) bool { return slices.Equal(k.words, phrase) })
	if i < 0 {
		i, alike = len(alike), append(alike, &keyword{words: phrase})
	}
	x.keywords[phrase[0]], alike[i].runbooks = alike, append(alike[i].runbooks, runbook)
}

func (x *index) addTrigger(fact condition.Fact, runbook int) {
	t := cmp.Or(x.triggers[fact], new(trigger))
	x.triggers[fact], t.runbooks = t, append(t.runbooks, runbook)
	if !slices.Contains(x.fields, fact.Field) {
		x.fields = append(x.fields, fact.Field)
	}
}

// findTriggers adds to found the facts that a trusted event makes so.
func (x *index) findTriggers(event *structpb.Struct, found map[*trigger]bool) {
	for _, field := range x.fields {
		if t := x.triggers[condition.Fact{Field: field, Value: event.Fields[field].GetStringValue()}]; t != nil {
			found[t] = true
		}
	}
}

// candidates returns the runbooks whose condition may hold, or fail: those that the
// triggers found lead to or, with every, those of any trigger.
func (x *index) candidates(found map[*trigger]bool, every bool) []int {
	all := slices.Clone(x.always)
	triggers := maps.Keys(found)
	if every {
		triggers = maps.Values(x.triggers)
	}
	for t := range triggers {
		all = append(all, t.runbooks...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
