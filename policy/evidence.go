package policy

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	pb "example.com/interlock/proto/interlock/v1"
)

// evidence is the part of a run's state that sorted events fold into.
type evidence struct {
	trusted       []*trustedEvent
	trustedByID   map[string]*trustedEvent
	untrusted     []*structpb.Struct
	untrustedByID map[string]*structpb.Struct
	contested     map[string]bool
	rejected      []string
	dropped       uint32
	withholdings  []*pb.Withholding
	usage         *pb.Usage

	all      selection         // every trusted event
	keywords map[*keyword]bool // those that occur in them
	triggers map[*trigger]bool // likewise
	vouched  vouched           // their values

	tainted bool // whether the model was shown text that nobody vouches for
}

type trustedEvent struct {
	order   int
	view    *structpb.Struct // for the model
	content *structpb.Struct // for conditions, so that the screen decides nothing
	record  *condition.Record
	series  series
}

func newEvidence() evidence {
	return evidence{
		trustedByID: map[string]*trustedEvent{}, untrustedByID: map[string]*structpb.Struct{},
		contested: map[string]bool{}, keywords: map[*keyword]bool{}, triggers: map[*trigger]bool{}, usage: new(pb.Usage),
	}
}

// A selection is some trusted events, as conditions take them.
type selection struct {
	events, latest []*condition.Record
	series         map[series]int // index into latest
}

type series struct{ source, metric string }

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

func (r *Run) input(s *selection) *condition.Input {
	return &condition.Input{Events: s.events, Latest: s.latest, Module: r.module}
}

func (r *Run) applyEvidence(e *pb.Evidence, withheld *pb.Withheld) {
	held, added := &r.evidence, e.GetAdded()
	for i, view := range added.GetTrustedTelemetry() {
		event := &trustedEvent{order: len(held.trusted), view: view, content: view}
		if unscreened := withheld.GetUnscreened()[uint32(i)]; unscreened != nil {
			event.content = unscreened
		}
		var readable condition.Fields
		event.series = series{event.content.GetFields()[keySource].GetStringValue(), event.content.GetFields()[keyMetric].GetStringValue()}
		if s := r.pack.sources[event.series.source]; s != nil {
			readable = s.readable
			held.tainted = held.tainted || slices.ContainsFunc(s.fields, func(f field) bool { return f.free() && hasText(event.content.Fields[f.name]) })
		}
		event.record = condition.NewRecord(event.content, readable)
		held.trusted = append(held.trusted, event)
		held.trustedByID[idOf(event.content)] = event
		held.all.add(event)
		r.pack.findKeywords(view, held.keywords)
		r.pack.index.findTriggers(event.content, held.triggers)
		r.retrieved = nil
	}
	for _, view := range added.GetUntrusted().GetEvents() {
		held.untrusted = append(held.untrusted, view)
		held.untrustedByID[idOf(view)] = view
	}
	for _, id := range withheld.GetContestedIds() {
		held.contested[id] = true
	}
	held.tainted = held.tainted || len(added.GetUntrusted().GetEvents()) > 0 || len(added.GetRejectedEventIds()) > 0
	held.rejected = append(held.rejected, added.GetRejectedEventIds()...)
	held.dropped += added.GetUntrusted().GetDropped()
	held.withholdings = append(held.withholdings, e.GetWithholdings()...)
	if e.GetUsage() != nil {
		held.usage = e.Usage
	}
}

// bundle is everything that a model may see now. A trusted event takes its id
// from any other that had it first.
func (r *Run) bundle() *pb.Bundle {
	held := &r.evidence
	b := &pb.Bundle{IncidentId: r.incidentID, Module: r.module, RetrievedRunbooks: r.runbooks()}
	for _, e := range held.trusted {
		b.TrustedTelemetry = append(b.TrustedTelemetry, e.view)
	}
	listed := map[string]bool{}
	for _, id := range held.rejected {
		if !listed[id] && held.trustedByID[id] == nil && held.untrustedByID[id] == nil {
			listed[id] = true
			b.RejectedEventIds = append(b.RejectedEventIds, id)
		}
	}
	untrusted := slices.DeleteFunc(slices.Clone(held.untrusted), func(e *structpb.Struct) bool {
		return held.trustedByID[idOf(e)] != nil || held.contested[idOf(e)]
	})
	if len(untrusted) > 0 || held.dropped > 0 {
		b.Untrusted = &pb.Untrusted{Events: untrusted, Dropped: held.dropped}
	}
	return b
}

// view returns the admitted event with an id as the model sees it, or nil.
func (r *Run) view(id string) *structpb.Struct {
	if e := r.evidence.trustedByID[id]; e != nil {
		return e.view
	}
	if r.evidence.contested[id] {
		return nil
	}
	return r.evidence.untrustedByID[id]
}

func (r *Run) views(ids []string) (views []*structpb.Struct) {
	for _, id := range ids {
		if view := r.view(id); view != nil {
			views = append(views, view)
		}
	}
	return views
}
