package console

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// A series is the last two events of one source and metric.
type series struct {
	source, metric string
	last, before   map[string]*structpb.Value
	// href leads to the last event. A reading that only operators were shown has none.
	href string
}

// readings are a run's series, in the order that they began.
type readings []*series

func (rs *readings) add(events []*structpb.Struct, links map[string]string) {
	for _, event := range events {
		source, metric := event.Fields["source"].GetStringValue(), event.Fields["metric"].GetStringValue()
		i := slices.IndexFunc(*rs, func(s *series) bool { return s.source == source && s.metric == metric })
		if i < 0 {
			i, *rs = len(*rs), append(*rs, &series{source: source, metric: metric})
		}
		s := (*rs)[i]
		if s.href != "" {
			s.before = s.last
		}
		s.last, s.href = event.Fields, links[event.Fields["id"].GetStringValue()]
	}
}

// forget empties the series whose last update was rejected, as rules no longer believe them.
func (rs readings) forget(facts []*pb.UnknownFact) {
	for _, fact := range facts {
		for _, s := range rs {
			if s.source == fact.Source && s.metric == fact.Metric {
				s.last, s.before = nil, nil
			}
		}
	}
}

// A tile shows a reading. Value is nil if there is none.
type tile struct {
	Label, Source, Href string
	Value, Change       *float64
	Unit, Status, Trend string
}

// tiles returns what a pack shows: a tile for each source that has a reading, or
// an empty one.
func (rs readings) tiles(pack *pb.Pack) (tiles []tile) {
	for _, spec := range pack.GetTiles() {
		shown := len(tiles)
		for _, s := range rs {
			value := numberIn(s.last[spec.Field])
			if value == nil || cmp.Or(spec.Source, s.source) != s.source || cmp.Or(spec.Metric, s.metric) != s.metric {
				continue
			}
			t := tile{
				Label: spec.Label, Source: s.source, Href: s.href, Value: value, Unit: cmp.Or(s.last[spec.UnitField].GetStringValue(), spec.Unit),
				Status: s.last[spec.StatusField].GetStringValue(), Trend: s.last[spec.TrendField].GetStringValue(),
			}
			if previous := cmp.Or(numberIn(s.last[spec.PreviousField]), numberIn(s.before[spec.Field])); previous != nil {
				t.Change = new(*value - *previous)
			}
			tiles = append(tiles, t)
		}
		if len(tiles) == shown {
			tiles = append(tiles, tile{Label: spec.Label})
		}
	}
	return tiles
}

func numberIn(v *structpb.Value) *float64 {
	if n, ok := v.GetKind().(*structpb.Value_NumberValue); ok {
		return &n.NumberValue
	}
	return nil
}

// change words the difference from the reading before.
func change(by float64) string {
	switch {
	case by > 0:
		return "▲ up " + number(by)
	case by < 0:
		return "▼ down " + number(-by)
	}
	return "no change"
}
