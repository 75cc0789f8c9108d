package hijack

import (
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/policy/exposure"
)

// within returns a premise in which the slot's value is the one in question.
func (s slot) within(premise condition.Premise) condition.Premise {
	premise.Place, premise.IsNumber = s.place, s.isNumber
	return premise
}

func (s slot) part() exposure.Part {
	return exposure.Part{Argument: s.place[1].Member, Path: pathOf(s.place)}
}

// argumentsOf returns the names of those that some slots are in.
func argumentsOf(slots []slot) []string {
	names := []string{}
	for _, s := range slots {
		if name := s.place[1].Member; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// argumentNames are those that the action declares and, if it takes others, those that rules name.
func (a *analysis) argumentNames() []string {
	names := slices.Clone(a.declared)
	if a.takesOthers {
		for _, c := range a.controls {
			names = append(names, c.arguments()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a *analysis) describeArguments() {
	a.found.Free, a.found.Limited = []exposure.Free{}, []exposure.Limited{}
	for _, name := range a.argumentNames() {
		reader := schemaReader{root: a.parameters}
		schema := object(a.parameters["properties"])[name]
		for _, verdict := range a.judgeSlots(reader.slots(schema, condition.ArgumentPlace(name), 0)) {
			a.addSlot(verdict)
		}
	}
	if a.takesOthers {
		// No rule on an argument that happens to have this name bears on the others.
		others := slot{place: condition.Place{{}, {Member: exposure.AnyArgument}}}
		a.addSlot(judgedSlot{slot: others})
	}
	a.found.FreeArguments = argumentsOf(a.freeSlots)
}

// A judgedSlot has the tighter of its schema's limit and its rules'.
type judgedSlot struct {
	slot
	by control // has no rule if the limit is the schema's
}

// judgeSlots returns one slot for each place. Where a schema has alternatives, that is the loosest.
func (a *analysis) judgeSlots(slots []slot) (judged []judgedSlot) {
	for _, s := range slots {
		next := judgedSlot{slot: s}
		if limit, by := a.controls.tightest(s.within(a.premise)); limit > condition.Free && limit >= s.limit {
			next.limit, next.by = limit, by
		}
		i := slices.IndexFunc(judged, func(j judgedSlot) bool { return slices.Equal(j.place, s.place) })
		if i < 0 {
			judged = append(judged, next)
			continue
		}
		judged[i] = looser(judged[i], next)
	}
	return judged
}

func looser(a, b judgedSlot) judgedSlot {
	if b.limit < a.limit {
		a, b = b, a
	}
	a.limit = condition.Either(a.limit, b.limit)
	a.isNumber = a.isNumber && (b.isNumber || b.limit != condition.Free)
	return a
}

func (a *analysis) addSlot(s judgedSlot) {
	if s.limit != condition.Free {
		limited := exposure.Limited{Part: s.part(), Limit: s.by.describe(s.limit, a.Policy)}
		a.found.Limited = append(a.found.Limited, limited)
		return
	}
	a.freeSlots = append(a.freeSlots, s.slot)
	free := exposure.Free{Part: s.part(), ReadBy: a.controls.thatRead(s.part().Argument)}
	a.found.Free = append(a.found.Free, free)
}
