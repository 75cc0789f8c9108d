package evidence

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/recorded"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// A batch follows its good and its rejected updates in order, to find the facts that are
// unknown at its end.

// An update is a good item of a series.
type update struct {
	number  int // among those of the batch, from 1
	content *structpb.Struct
}

// A doubt is the last rejected update of a series.
type doubt struct {
	after int // how many good ones came before it
	fact  *pb.UnknownFact
}

// update notes that a good item has arrived.
func (b *batch) update(s *Source, content *structpb.Struct) {
	if s.key != nil && s.readKey(content) == nil {
		b.doubt(s, content) // its key repeats a secret, so it could replace any
	}
	b.updates = append(b.updates, content)
}

// indexUpdates brings b.updated up to date. A batch with no rejected update never needs it.
func (b *batch) indexUpdates() {
	for _, content := range b.updates[b.indexed:] {
		b.indexed++
		series := b.catalog.SourceOf(content).seriesOf(content)
		put(&b.updated, series, update{b.indexed, content})
		if series.Key != "" {
			b.updated[series.withAnyKey()] = update{number: b.indexed}
		}
	}
}

// doubt notes what a rejected update would have replaced, and returns the facts that
// were not in doubt already.
func (b *batch) doubt(s *Source, rejected *structpb.Struct) []*pb.UnknownFact {
	return b.doubtKey(s, rejected, s.readKey(rejected))
}

// doubtFor is doubt for an item that is not admitted as trusted. An outsider's casts doubt on its
// own key, and on no other.
func (b *batch) doubtFor(a arrival) []*pb.UnknownFact {
	switch {
	case !a.isUpdate:
		return nil
	case a.isOutsiders:
		return b.doubtKey(a.source, a.sent, a.source.wellFormedKey(a.sent))
	}
	return b.doubt(a.source, a.sent)
}

// doubtKey is doubt for an update of one key or, with nil, of any.
func (b *batch) doubtKey(s *Source, rejected, key *structpb.Struct) []*pb.UnknownFact {
	b.indexUpdates()
	var facts []*pb.UnknownFact
	for _, metric := range s.metricsOf(rejected) {
		series := Series{Source: s.Name, Metric: metric, Key: keyText(key)}
		if b.isInDoubt(series) || len(s.replaced) == 0 || !b.hasValue(series) {
			continue
		}
		fact := &pb.UnknownFact{Source: s.Name, Metric: metric, Fields: s.replaced, Key: key}
		put(&b.doubts, series, doubt{len(b.updates), fact})
		facts = append(facts, fact)
	}
	return facts
}

func (b *batch) isInDoubt(series Series) bool {
	d, doubted := b.doubts[series]
	return doubted && b.updated[series].number <= d.after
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
	_, updated := b.updated[series]
	return held || updated || b.held.keys[series] != nil || b.catalog.assumed[series]
}

// keepStandIns gives the record something with the effect of an update that it cannot keep.
func (b *batch) keepStandIns(facts []*pb.UnknownFact) {
	for _, fact := range facts {
		b.keepForOperators(recorded.RejectedUpdate(fact))
	}
}

// isStandIn reports whether an item is what a record has in place of a rejected update.
// In older records, whose sources have only plain fields, that has an empty list for each
// vouched value.
func (s *Source) isStandIn(item *structpb.Struct) bool {
	isValue := func(name string) bool {
		list := item.Fields[name].GetListValue()
		return list == nil || len(list.Values) > 0
	}
	return recorded.IsRejectedUpdate(item.Fields[KeyID]) ||
		s.nested == nil && len(s.vouched) > 0 && !slices.ContainsFunc(s.vouched, isValue)
}

// unknownFacts returns what is in doubt at the end of the batch.
func (b *batch) unknownFacts() (facts []*pb.UnknownFact) {
	if len(b.doubts) == 0 {
		return nil
	}
	b.indexUpdates()
	unknown := map[Series]*pb.UnknownFact{}
	for series, d := range b.doubts {
		source := b.catalog.Source(series.Source)
		switch {
		case b.isInDoubt(series):
			unknown[series] = d.fact
		case source.key != nil && series.Key == "":
			// Good updates have settled some keys since, so the others are named one by one.
			for each, content := range b.notUpdatedSince(series, d.after) {
				unknown[each] = &pb.UnknownFact{
					Source: series.Source,
					Metric: series.Metric,
					Fields: source.replaced,
					Key:    source.keyOf(content),
				}
			}
		}
	}
	for _, series := range slices.SortedFunc(maps.Keys(unknown), bySeries) {
		facts = append(facts, unknown[series])
	}
	return facts
}

func bySeries(a, b Series) int {
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Metric, b.Metric), cmp.Compare(a.Key, b.Key))
}

// notUpdatedSince returns an item of each key that was known after some number of updates,
// and has had none since.
func (b *batch) notUpdatedSince(all Series, number int) map[Series]*structpb.Struct {
	stale := map[Series]*structpb.Struct{}
	for _, series := range b.held.keys[all] {
		if _, updated := b.updated[series]; !updated && b.held.unknown[series] == nil {
			stale[series] = b.held.lastOfKey[series].Content
		}
	}
	for series, u := range b.updated {
		if series.withAnyKey() == all && u.number <= number {
			stale[series] = u.content
		}
	}
	return stale
}

// screenKeys gives the unknown facts their keys as a model saw them. Where that differs, the
// key is withheld as an item's content is, numbered on from the trusted items.
func (b *batch) screenKeys() {
	for i, fact := range b.sorted.UnknownFacts {
		shown := b.catalog.quarantineKey(b.catalog.Source(fact.Source), fact.Key)
		if shown != fact.Key {
			put(&b.withheld.Unscreened, uint32(len(b.sorted.Added.TrustedTelemetry)+i), fact.Key)
			fact.Key = shown
		}
	}
}
