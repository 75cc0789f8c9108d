package policy

import (
	"cmp"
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

	all      selection // every trusted event
	arrivals int       // counts those that were read again too

	twins     map[string]*trustedEvent // the first with each twinKey
	firstTwin map[*condition.Record]*condition.Record

	unknown   map[series]*condition.Record // what stands in latest after a rejected update
	lost      map[string]*condition.Record // what stands for a source's lost result
	concealed bool                         // whether a value of any event repeated a secret

	keywords map[*keyword]bool // those that occur in the events; true if in a vouched value
	triggers map[*trigger]bool // those that occur in them
	vouched  vouched           // their values

	tainted bool // whether the model was shown text that nobody vouches for
}

type trustedEvent struct {
	order   int              // of its last arrival
	view    *structpb.Struct // for the model
	content *structpb.Struct // for conditions, so that the screen decides nothing
	record  *condition.Record
	series  series
}

func newEvidence() evidence {
	return evidence{
		trustedByID:   map[string]*trustedEvent{},
		untrustedByID: map[string]*structpb.Struct{},
		contested:     map[string]bool{},
		usage:         new(pb.Usage),
		twins:         map[string]*trustedEvent{},
		firstTwin:     map[*condition.Record]*condition.Record{},
		unknown:       map[series]*condition.Record{},
		lost:          map[string]*condition.Record{},
		keywords:      map[*keyword]bool{},
		triggers:      map[*trigger]bool{},
	}
}

// applyEvidence folds in a batch. If it is a result that repeats earlier ones under
// ids: digest, read has the ids of all its events in order.
func (r *Run) applyEvidence(e *pb.Evidence, withheld *pb.Withheld, read []string) {
	held, added := &r.evidence, e.GetAdded()
	repeats := len(read) > 0
	for i, view := range added.GetTrustedTelemetry() {
		twin := r.addTrusted(view, cmp.Or(withheld.GetUnscreened()[uint32(i)], view))
		repeats = repeats || twin
	}
	for _, id := range read {
		if event := held.trustedByID[id]; event != nil {
			r.arrive(event)
		}
	}
	if repeats {
		held.all.dropRepeats(held.firstTwin)
	}
	for _, fact := range e.GetUnknownFacts() {
		r.forget(fact)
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

// addTrusted folds in a new trusted event, and reports whether it is another's twin.
func (r *Run) addTrusted(view, content *structpb.Struct) (twin bool) {
	held := &r.evidence
	s := cmp.Or(r.pack.sourceOf(content), new(source))
	event := &trustedEvent{view: view, content: content, series: seriesOf(content), record: condition.NewRecord(content, s.readable)}
	if unknown := s.concealedFields(content); unknown != nil {
		event.record, held.concealed = event.record.WithUnknown(unknown), true
	}
	switch key := s.twinKey(content); {
	case key == "":
	case held.twins[key] != nil:
		held.firstTwin[event.record], twin = held.twins[key].record, true
	default:
		held.twins[key] = event
	}
	held.trusted = append(held.trusted, event)
	held.trustedByID[idOf(content)] = event
	held.tainted = held.tainted || slices.ContainsFunc(s.fields, func(f field) bool { return f.free() && hasText(content.Fields[f.name]) })
	r.pack.findKeywords(s, view, held.keywords)
	r.pack.index.findTriggers(content, held.triggers)
	r.arrive(event)
	return twin
}

// arrive makes an event the last of the run's, and of its series.
func (r *Run) arrive(event *trustedEvent) {
	held := &r.evidence
	held.arrivals++
	event.order = held.arrivals
	held.all.add(event)
	delete(held.unknown, event.series)
	delete(held.lost, event.series.source)
	r.retrieved = nil
}

func byArrival(a, b *trustedEvent) int { return cmp.Compare(a.order, b.order) }

// bundle is everything that a model may see now. A trusted event takes its id
// from any other that had it first.
func (r *Run) bundle() *pb.Bundle {
	held := &r.evidence
	b := &pb.Bundle{IncidentId: r.incidentID, Module: r.module, RetrievedRunbooks: r.runbooks()}
	inOrder := slices.Clone(held.trusted)
	slices.SortFunc(inOrder, byArrival)
	for _, e := range inOrder {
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
