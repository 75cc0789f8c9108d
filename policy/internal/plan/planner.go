package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// Schedule prechecks, chooses and pays for the actions of a run that has just started.
// Costs are never refunded, so which rows can run is known from the start. A nil planner
// gives an empty schedule.
func (p *Planner) Schedule(store *evidence.Store) Schedule {
	if p == nil {
		return Schedule{}
	}
	facts := p.facts(store)
	s := Schedule{
		Precheck: p.precheck(facts),
		Plan: &pb.Plan{
			Authorization: p.spec.Authorization.Reference,
			Origins:       p.spec.Authorization.Sites,
			Budget:        p.spec.Budget,
		},
		causes: map[string]pb.SkipCause{},
	}
	for _, name := range packspec.Names(facts) {
		s.Plan.Facts = append(s.Plan.Facts, facts[name])
	}
	budget := p.spec.Budget
	for _, e := range p.entries {
		why, qualifies := e.qualify(facts)
		if !qualifies {
			s.LeftOut = append(s.LeftOut, &pb.NotSelected{Action: e.action, Reason: why})
			continue
		}
		s.Plan.Rows = append(s.Plan.Rows, e.row(len(s.Plan.Rows)+1, why))
		if cause, skipped := p.causeToSkip(e, s.Precheck.Decision, budget); skipped {
			s.causes[e.action] = cause
		} else {
			budget -= e.Cost
		}
	}
	s.left = slices.Clone(s.Plan.Rows)
	return s
}

func (p *Planner) causeToSkip(e entry, precheck pb.GateDecision, budget uint32) (pb.SkipCause, bool) {
	switch {
	case !slices.Contains(p.spec.Authorization.Sites, packspec.SiteOf(e.Target)):
		return pb.SkipCause_SKIP_CAUSE_ORIGIN, true
	case precheck == pb.GateDecision_GATE_DECISION_STOP:
		return pb.SkipCause_SKIP_CAUSE_GATE, true
	case precheck == pb.GateDecision_GATE_DECISION_PASSIVE_ONLY && !e.Passive:
		return pb.SkipCause_SKIP_CAUSE_PASSIVE_ONLY, true
	case e.Cost > budget:
		return pb.SkipCause_SKIP_CAUSE_BUDGET, true
	}
	return pb.SkipCause_SKIP_CAUSE_UNSPECIFIED, false
}

// facts returns the pack's facts, each replaced by the last item that measures it.
func (p *Planner) facts(store *evidence.Store) map[string]*pb.Fact {
	facts := map[string]*pb.Fact{}
	for name, assumed := range p.spec.Facts {
		facts[name] = &pb.Fact{Name: name, Value: assumed.Value, Source: assumed.Source}
	}
	from := p.spec.FactsFrom
	for _, item := range store.Trusted() {
		if fact := facts[item.Series.Metric]; fact != nil && item.Series.Source == from {
			fact.Value = measurement(item, p.spec.Facts[fact.Name])
			fact.Source = from + " event " + evidence.ID(item.View)
		}
	}
	for series := range store.Unknown() {
		if fact := facts[series.Metric]; fact != nil && series.Source == from {
			fact.Value = nil
			fact.Source = "a rejected event of " + from
		}
	}
	return facts
}

// measurement returns an item's value if it is a number or a boolean of the declared kind,
// and otherwise nil. A string could carry instructions past the screen.
func measurement(item *evidence.Item, declared packspec.Fact) *structpb.Value {
	v := item.Content.Fields["value"]
	kind := jsonval.Kind(v)
	if kind != jsonval.Number && kind != jsonval.Boolean {
		return nil
	}
	if kind != jsonval.Kind(declared.Value) && !jsonval.IsNull(declared.Value) {
		return nil
	}
	return v
}

func (p *Planner) precheck(facts map[string]*pb.Fact) *pb.Gate {
	result := &pb.Gate{Decision: pb.GateDecision_GATE_DECISION_STOP}
	values := map[string]*structpb.Value{}
	var unknown []string
	for _, name := range p.spec.Precheck.Inputs {
		result.Inputs = append(result.Inputs, facts[name])
		values[name] = facts[name].Value
		if values[name] == nil {
			unknown = append(unknown, name)
		}
	}
	in := &condition.Input{Facts: condition.NewRecord(&structpb.Struct{Fields: values}, p.inputs)}
	switch {
	case unknown != nil:
		result.Reason = "an input is unknown: " + strings.Join(unknown, ", ")
	case p.stop != nil && p.stop.Restricts(in):
		result.Reason = "stop_when applies"
	case p.passiveOnly != nil && p.passiveOnly.Restricts(in):
		result.Decision = pb.GateDecision_GATE_DECISION_PASSIVE_ONLY
		result.Reason = "passive_only_when applies"
	default:
		result.Decision = pb.GateDecision_GATE_DECISION_PROCEED
		result.Reason = "every input is known, and no condition applies"
	}
	return result
}

// qualify says whether the facts meet an entry's requirements, and why.
func (e entry) qualify(facts map[string]*pb.Fact) (why string, ok bool) {
	var met, unmet []string
	for _, name := range packspec.Names(e.Requires) {
		got, want := facts[name].Value, e.Requires[name]
		is := fmt.Sprintf("%s is %v", name, got.AsInterface())
		switch {
		case got == nil:
			unmet = append(unmet, name+" is unknown")
		case proto.Equal(got, want):
			met = append(met, is)
		default:
			unmet = append(unmet, fmt.Sprintf("%s, not %v", is, want.AsInterface()))
		}
	}
	if unmet != nil {
		return strings.Join(unmet, "; "), false
	}
	requirements := cmp.Or(strings.Join(met, "; "), "it requires nothing")
	return fmt.Sprintf("%s; weight %d over cost %d", requirements, e.Weight, e.Cost), true
}

func (e entry) row(number int, why string) *pb.PlanRow {
	return &pb.PlanRow{
		Id:      fmt.Sprint("PLAN-", number),
		Action:  e.action,
		Target:  e.Target,
		Score:   math.Round(float64(e.Weight)*1000/float64(e.Cost)) / 1000,
		Cost:    e.Cost,
		Passive: e.Passive,
		Reason:  why,
	}
}
