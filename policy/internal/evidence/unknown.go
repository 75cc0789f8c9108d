package evidence

import (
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

// markUnknown folds in an unknown fact, given its key as it was sent.
func (s *Store) markUnknown(fact *pb.UnknownFact, key *structpb.Struct) {
	source := s.catalog.Source(fact.Source)
	if source == nil {
		return
	}
	series := Series{Source: fact.Source, Metric: fact.Metric, Key: keyText(key)}
	switch {
	case source.key == nil:
		fields := append([]string{KeyID}, source.vouched...)
		record := condition.NewRecord(recorded.RejectedUpdate(fact), source.Readable)
		s.setUnknown(series, record.WithUnknown(fields))
	case key != nil:
		s.markKeyUnknown(series)
	default:
		for _, each := range s.keys[series] {
			s.markKeyUnknown(each)
		}
	}
}

// markKeyUnknown leaves only the key of a series readable, so that a condition which
// seeks another key passes over it.
func (s *Store) markKeyUnknown(series Series) {
	last := s.lastOfKey[series]
	if last == nil || s.unknown[series] != nil {
		return
	}
	source := last.Source
	key := source.keyOf(last.Content)
	fields := source.replaced
	if hasConcealed(jsonval.Of(key)) {
		key, fields = nil, source.vouched
	}
	fields = append([]string{KeyID}, fields...)
	record := last.record.WithPartlyUnknown(fields, key)
	if source.trustedWhen != nil {
		put(&s.mayBeGone, record, true)
	}
	s.setUnknown(series, record)
}

func (s *Store) setUnknown(series Series, record *condition.Record) {
	put(&s.unknown, series, record)
	s.all.replaceLatest(series, record)
	s.version++
}

// concealedFields lists the fields of a trusted item that repeated a secret, or were redacted.
// To conditions they are unknown, and not some other value.
func (s *Source) concealedFields(content *structpb.Struct) []string {
	var fields []string
	if strings.HasPrefix(ID(content), ConcealedID) {
		fields = append(fields, KeyID)
	}
	for _, name := range s.vouched {
		v := content.Fields[name]
		if f := s.nested[name]; isStoodIn(v) || f != nil && f.hasConcealed(v) {
			fields = append(fields, name)
		}
	}
	return fields
}

// hasConcealed reports whether anything that is vouched for within v was concealed or redacted.
func (f *Field) hasConcealed(v *structpb.Value) (found bool) {
	f.Edit(v, Editor{whole: Field.IsFree, Value: func(f *Field, v *structpb.Value, _ string) *structpb.Value {
		found = found || !f.free && isStoodIn(v)
		return v
	}})
	return found
}

func hasConcealed(v *structpb.Value) bool {
	return slices.ContainsFunc(slices.Collect(jsonval.Scalars(v)), isStoodIn)
}
