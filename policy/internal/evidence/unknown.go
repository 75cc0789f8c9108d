package evidence

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/recorded"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// When an update from a trusted source is rejected, the value that it would have
// replaced can no longer be believed. Reading it is then an error, like any other that
// a condition meets: it permits nothing, and still prohibits.

// doubt notes what a rejected update would have replaced, and returns the facts that
// were not in doubt already.
func (b *batch) doubt(s *Source, update *structpb.Struct) []*pb.UnknownFact {
	var facts []*pb.UnknownFact
	for _, metric := range s.metricsOf(update) {
		series := Series{Source: s.Name, Metric: metric}
		if b.unknown[series] != nil || len(s.vouched) == 0 || !b.hasValue(series) {
			continue
		}
		fact := &pb.UnknownFact{Source: s.Name, Metric: metric, Fields: s.vouched}
		put(&b.unknown, series, fact)
		facts = append(facts, fact)
	}
	return facts
}

// metricsOf returns the metrics that an update could be for: any, if it names none.
func (s *Source) metricsOf(update *structpb.Struct) []string {
	named := update.GetFields()[KeyMetric]
	switch {
	case len(s.Metrics) == 0:
		return []string{""}
	case jsonval.Kind(named) == jsonval.String:
		return []string{named.GetStringValue()}
	}
	return s.Metrics
}

// hasValue reports whether an update of a series would replace anything: an item, or
// what a plan assumes until it is measured.
func (b *batch) hasValue(series Series) bool {
	_, held := b.held.all.series[series]
	return held || b.updated[series] || b.catalog.assumed[series]
}

// update notes that a good item of a series has arrived.
func (b *batch) update(series Series) {
	b.updated[series] = true
	delete(b.unknown, series)
}

// keepStandIns gives the record something with the effect of an update that it cannot keep.
func (b *batch) keepStandIns(facts []*pb.UnknownFact) {
	for _, fact := range facts {
		b.keepForOperators(recorded.RejectedUpdate(fact))
	}
}

// isStandIn reports whether an item is what a record has in place of a rejected update.
func (s *Source) isStandIn(item *structpb.Struct) bool {
	isValue := func(name string) bool {
		list := item.Fields[name].GetListValue()
		return list == nil || len(list.Values) > 0
	}
	return len(s.vouched) > 0 && !slices.ContainsFunc(s.vouched, isValue)
}

func (b *batch) unknownFacts() []*pb.UnknownFact {
	if len(b.unknown) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Values(b.unknown), func(a, b *pb.UnknownFact) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Metric, b.Metric))
	})
}

// LostResult returns what is unknown after an action ran and its host could not send
// the result.
func (s *Store) LostResult(source *Source) *pb.Evidence {
	b := &batch{catalog: s.catalog, held: s}
	b.doubt(source, nil)
	return &pb.Evidence{Added: new(pb.Bundle), UnknownFacts: b.unknownFacts()}
}

// SetLost notes whether the last result of a source was lost. Enough free text makes a
// result too large to send, so the items in it must not simply go missing.
func (s *Store) SetLost(source *Source, lost bool) {
	switch {
	case lost:
		unknown := slices.DeleteFunc(source.Readable.Names(), func(name string) bool {
			return name == KeySource || !source.Vouches(name)
		})
		standIn := recorded.RejectedUpdate(&pb.UnknownFact{Source: source.Name})
		put(&s.lost, source.Name, condition.NewRecord(standIn, source.Readable).WithUnknown(unknown))
		s.version++
	case s.lost[source.Name] != nil:
		delete(s.lost, source.Name)
		s.version++
	}
}

// HasUnknown reports whether any value is unknown. It could be the one that any
// condition waits for.
func (s *Store) HasUnknown() bool { return len(s.unknown) > 0 || len(s.lost) > 0 || s.concealed }

// Unknown yields each series whose last update was rejected, in no order.
func (s *Store) Unknown() iter.Seq[Series] { return maps.Keys(s.unknown) }

// markUnknown folds in an unknown fact.
func (s *Store) markUnknown(fact *pb.UnknownFact) {
	source := s.catalog.Source(fact.Source)
	if source == nil {
		return
	}
	series := Series{Source: fact.Source, Metric: fact.Metric}
	fields := append([]string{KeyID}, source.vouched...)
	record := condition.NewRecord(recorded.RejectedUpdate(fact), source.Readable).WithUnknown(fields)
	put(&s.unknown, series, record)
	s.all.replaceLatest(series, record)
	s.version++
}

// concealedFields lists the fields of a trusted item that repeated a secret. To
// conditions they are unknown, and not some other value.
func (s *Source) concealedFields(content *structpb.Struct) []string {
	var fields []string
	if strings.HasPrefix(ID(content), ConcealedID) {
		fields = append(fields, KeyID)
	}
	for _, name := range s.vouched {
		if isConcealed(content.Fields[name]) {
			fields = append(fields, name)
		}
	}
	return fields
}
