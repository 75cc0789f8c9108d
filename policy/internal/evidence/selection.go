package evidence

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
)

// A Series is the items that replace one another in latest.
type Series struct {
	Source, Metric string
	// Key is the text of the values of its source's key. Empty, it stands for all of them.
	Key string
}

func (s *Source) seriesOf(item *structpb.Struct) Series {
	fields := item.GetFields()
	return Series{
		Source: fields[KeySource].GetStringValue(),
		Metric: fields[KeyMetric].GetStringValue(),
		Key:    keyText(s.keyOf(item)),
	}
}

func (s Series) withAnyKey() Series { return Series{Source: s.Source, Metric: s.Metric} }

// Input returns what conditions see of the run.
func (s *Store) Input() *condition.Input { return s.input(&s.all) }

// InputOf returns what conditions would see if the run held only these items, which are
// in order of arrival.
func (s *Store) InputOf(items ...*Item) *condition.Input {
	var some selection
	for _, item := range items {
		some.add(item)
	}
	if len(s.firstTwin) > 0 {
		some.dropRepeats(s.firstTwin)
	}
	for _, item := range items {
		if record := s.unknown[item.Series]; record != nil {
			some.replaceLatest(item.Series, record)
		}
	}
	return s.input(&some)
}

func (s *Store) input(of *selection) *condition.Input {
	in := &condition.Input{Events: of.items, Latest: of.latest, Module: s.Module}
	if len(s.mayBeGone) > 0 {
		s.moveOutOfLatest(in)
	}
	if len(s.lost) > 0 {
		for _, source := range packspec.Names(s.lost) {
			in.Missing = append(in.Missing, s.lost[source])
		}
	}
	return in
}

// A selection is some trusted items, as conditions take them.
type selection struct {
	items, latest []*condition.Record
	series        map[Series]int // index into latest
}

// grow makes room for n more items.
func (s *selection) grow(n int) {
	s.items = slices.Grow(s.items, n)
	s.latest = slices.Grow(s.latest, n)
}

func (s *selection) add(item *Item) {
	s.items = append(s.items, item.record)
	if i, ok := s.series[item.Series]; ok {
		s.latest[i] = item.record
		return
	}
	put(&s.series, item.Series, len(s.latest))
	s.latest = append(s.latest, item.record)
}

// replaceLatest puts a record in the place of a series' last item, if it has one.
func (s *selection) replaceLatest(series Series, record *condition.Record) {
	if i, ok := s.series[series]; ok {
		s.latest[i] = record
	}
}

// dropRepeats leaves only the last of an item that was added more than once, or of twins.
func (s *selection) dropRepeats(firstTwin map[*condition.Record]*condition.Record) {
	toCome := make(map[*condition.Record]int, len(s.items))
	for _, record := range s.items {
		toCome[cmp.Or(firstTwin[record], record)]++
	}
	s.items = slices.DeleteFunc(s.items, func(record *condition.Record) bool {
		first := cmp.Or(firstTwin[record], record)
		toCome[first]--
		return toCome[first] > 0
	})
}
