package policy

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
)

// A series is the events that replace one another in latest.
type series struct{ source, metric string }

func seriesOf(event *structpb.Struct) series {
	fields := event.GetFields()
	return series{fields[keySource].GetStringValue(), fields[keyMetric].GetStringValue()}
}

// A selection is some trusted events, as conditions take them.
type selection struct {
	events, latest []*condition.Record
	series         map[series]int // index into latest
}

func (s *selection) add(e *trustedEvent) {
	s.events = append(s.events, e.record)
	if i, ok := s.series[e.series]; ok {
		s.latest[i] = e.record
		return
	}
	if s.series == nil {
		s.series = map[series]int{}
	}
	s.series[e.series] = len(s.latest)
	s.latest = append(s.latest, e.record)
}

// replaceLatest puts a record in the place of a series' last event, if it has one.
func (s *selection) replaceLatest(of series, record *condition.Record) {
	if i, ok := s.series[of]; ok {
		s.latest[i] = record
	}
}

// dropRepeats leaves only the last of an event that was added more than once, or of twins.
func (s *selection) dropRepeats(firstTwin map[*condition.Record]*condition.Record) {
	later := make(map[*condition.Record]int, len(s.events))
	for _, record := range s.events {
		later[cmp.Or(firstTwin[record], record)]++
	}
	s.events = slices.DeleteFunc(s.events, func(record *condition.Record) bool {
		first := cmp.Or(firstTwin[record], record)
		later[first]--
		return later[first] > 0
	})
}

// selectionOf returns what conditions see if the run held only these events, which
// are in order of arrival.
func (held *evidence) selectionOf(events ...*trustedEvent) *selection {
	s := new(selection)
	for _, event := range events {
		s.add(event)
	}
	if len(held.firstTwin) > 0 {
		s.dropRepeats(held.firstTwin)
	}
	for of, record := range held.unknown {
		s.replaceLatest(of, record)
	}
	return s
}

func (r *Run) input(s *selection) *condition.Input {
	in := &condition.Input{Events: s.events, Latest: s.latest, Module: r.module}
	if lost := r.evidence.lost; len(lost) > 0 {
		for _, source := range names(lost) {
			in.Missing = append(in.Missing, lost[source])
		}
	}
	return in
}
