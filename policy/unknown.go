package policy

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/recorded"
	pb "example.com/interlock/proto/interlock/v1"
)

// When an update from a trusted source is rejected, the value that it would have
// replaced can no longer be believed. Reading it is then an error, like any other that
// a condition meets: it permits nothing, and still prohibits.

// doubt notes what a rejected update would have replaced, and returns the facts that
// were not in doubt already. One that names no metric could have been for any.
func (b *batch) doubt(s *source, update *structpb.Struct) (facts []*pb.UnknownFact) {
	metrics := s.metrics
	switch named := update.GetFields()[keyMetric]; {
	case len(metrics) == 0:
		metrics = []string{""}
	case kindOf(named) == "string":
		metrics = []string{named.GetStringValue()}
	}
	for _, metric := range metrics {
		of := series{s.name, metric}
		if b.unknown[of] != nil || len(s.vouched) == 0 || !b.hasValue(of) {
			continue
		}
		if b.unknown == nil {
			b.unknown = map[series]*pb.UnknownFact{}
		}
		b.unknown[of] = &pb.UnknownFact{Source: s.name, Metric: metric, Fields: s.vouched}
		facts = append(facts, b.unknown[of])
	}
	return facts
}

// hasValue reports whether an update of a series would replace anything: an event, or
// what a plan assumes until it is measured.
func (b *batch) hasValue(of series) bool {
	if _, held := b.held.all.series[of]; held || b.updated[of] {
		return true
	}
	plan := b.pack.planner
	if plan == nil || plan.FactsFrom != of.source {
		return false
	}
	_, assumed := plan.Facts[of.metric]
	return assumed
}

// update notes that a good event of a series has arrived.
func (b *batch) update(of series) {
	b.updated[of] = true
	delete(b.unknown, of)
}

// keepStandIns gives the record something with the effect of an update that it cannot keep.
func (b *batch) keepStandIns(facts []*pb.UnknownFact) {
	for _, fact := range facts {
		b.withheld.Events = append(b.withheld.Events, recorded.RejectedUpdate(fact))
	}
}

func (b *batch) unknownFacts() []*pb.UnknownFact {
	return slices.SortedFunc(maps.Values(b.unknown), func(a, b *pb.UnknownFact) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Metric, b.Metric))
	})
}

// lostResult returns what is unknown after an action ran and its host could not send
// the result.
func (r *Run) lostResult(s *source) *pb.Evidence {
	b := &batch{pack: r.pack, held: &r.evidence}
	b.doubt(s, nil)
	return &pb.Evidence{Added: new(pb.Bundle), UnknownFacts: b.unknownFacts()}
}

// setLost notes whether the last result of a source was lost. Enough free text makes a
// result too large to send, so the events in it must not simply go missing.
func (r *Run) setLost(s *source, lost bool) {
	held := &r.evidence
	switch {
	case lost:
		unknown := slices.DeleteFunc(s.readable.Names(), func(name string) bool { return name == keySource || !s.vouches(name) })
		event := recorded.RejectedUpdate(&pb.UnknownFact{Source: s.name})
		held.lost[s.name] = condition.NewRecord(event, s.readable).WithUnknown(unknown)
	case held.lost[s.name] == nil:
		return
	default:
		delete(held.lost, s.name)
	}
	r.retrieved = nil
}

// isStandIn reports whether an event is what a record has in place of a rejected update.
func (s *source) isStandIn(event *structpb.Struct) bool {
	isValue := func(name string) bool {
		list := event.Fields[name].GetListValue()
		return list == nil || len(list.Values) > 0
	}
	return len(s.vouched) > 0 && !slices.ContainsFunc(s.vouched, isValue)
}

// hasUnknown reports whether any value is unknown. It could be the one that any
// condition waits for.
func (held *evidence) hasUnknown() bool {
	return len(held.unknown) > 0 || len(held.lost) > 0 || held.concealed
}

// forget folds an unknown fact into the run's evidence.
func (r *Run) forget(fact *pb.UnknownFact) {
	held, s := &r.evidence, r.pack.sources[fact.Source]
	if s == nil {
		return
	}
	of := series{fact.Source, fact.Metric}
	unknown := append([]string{keyID}, s.vouched...)
	record := condition.NewRecord(recorded.RejectedUpdate(fact), s.readable).WithUnknown(unknown)
	held.unknown[of] = record
	held.all.replaceLatest(of, record)
	r.retrieved = nil
}
