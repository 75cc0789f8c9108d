package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// Start opens the run.
func (r *Run) Start(req *pb.StartRunRequest, now time.Time) (*pb.StartRunResponse, error) {
	o := &pb.Observation{Task: req.GetTask(), Test: req.GetTest(), UnavailableActions: req.GetUnavailableActions(), Readings: r.readings(req.GetReadings())}
	if err := r.observe(o, req.GetIncident(), now); err != nil {
		return nil, err
	}
	r.announcePlan(now)
	return &pb.StartRunResponse{
		RunId: r.id, Pack: r.pack.info, Bundle: o.Bundle, Withholdings: o.Withholdings,
		Progress: r.progress(), Gate: r.schedule.gate, Plan: r.schedule.plan,
	}, nil
}

// StartOneCall opens the run on behalf of a call that named a pack, not a run.
func (r *Run) StartOneCall(incident *pb.Incident, test bool, now time.Time) error {
	return r.observe(&pb.Observation{OneCall: true, Test: test}, incident, now)
}

func (r *Run) observe(o *pb.Observation, incident *pb.Incident, now time.Time) error {
	if r.sequence > 0 {
		return invalid("", "the run has started already")
	}
	err := cmp.Or(
		r.pack.checkLabel("incident.incident_id", incident.GetIncidentId()),
		r.pack.checkLabel("incident.module", incident.GetModule()),
		within("task", o.Task, pb.MaxReplyBytes),
		r.pack.checkUnavailable(o.UnavailableActions),
	)
	if err != nil {
		return err
	}
	o.StartedBy, o.PermittedSources, r.permitted = r.caller.Name, r.caller.Sources, r.caller.Sources
	secrets := r.sealer()
	b, err := r.sort(incident.GetEvents(), "incident.events", nil, secrets)
	if err != nil {
		return err
	}
	o.Pack, o.Revision = r.pack.info.Name, r.pack.info.Revision
	o.Bundle, o.Withholdings, o.Usage = b.sorted.Added, b.sorted.Withholdings, b.sorted.Usage
	o.UnknownFacts = b.sorted.UnknownFacts
	o.Bundle.IncidentId, o.Bundle.Module = incident.GetIncidentId(), incident.GetModule()
	r.record(&pb.Event{Body: &pb.Event_Observation{Observation: o}, Withheld: secrets.keep(b.withheld)}, now)
	if o.Bundle = r.bundle(); o.OneCall { // the same evidence, now with its runbooks
		o.Bundle.RetrievedRunbooks = brief(o.Bundle.RetrievedRunbooks)
	}
	return nil
}

// brief leaves out the text of runbooks that no model is shown. The revision has it.
func brief(runbooks []*pb.Runbook) []*pb.Runbook {
	short := make([]*pb.Runbook, len(runbooks))
	for i, rb := range runbooks {
		short[i] = &pb.Runbook{Id: rb.Id, Title: rb.Title, Match: rb.Match, Score: rb.Score, Error: rb.Error}
	}
	return short
}

// checkLabel refuses a name that could carry instructions. A label is repeated
// in hints, prompts and approvals, so it cannot be quarantined like a field.
func (p *Pack) checkLabel(field, label string) error {
	if err := within(field, label, pb.MaxLabelBytes); err != nil {
		return err
	}
	if strings.ContainsFunc(label, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return invalid(field, "it holds a line break or an invisible character; send a plain name")
	}
	if p.flags(label) {
		return invalid(field, "it holds instruction-like text; send a plain name")
	}
	return nil
}

// checkUnavailable keeps a host from switching off what a run cannot do without.
func (p *Pack) checkUnavailable(actions []string) error {
	const field = "unavailable_actions"
	for i, name := range actions {
		if a := p.actions[name]; a == nil || name == p.info.FallbackAction || slices.Index(actions, name) < i {
			return invalid(fmt.Sprintf("%s[%d]", field, i), "it must name, once, an action of the pack other than the fallback")
		}
	}
	if len(p.report.Gather) > 0 && len(p.report.toGather(actions)) == 0 {
		return invalid(field, "a report needs evidence from at least one of "+strings.Join(p.report.Gather, ", "))
	}
	return nil
}

// AddEvidence adds events to an open run.
func (r *Run) AddEvidence(req *pb.AddEvidenceRequest, now time.Time) (*pb.AddEvidenceResponse, error) {
	if err := r.closed(now); err != nil {
		return nil, err
	}
	return r.addEvidence(req.GetEvents(), now)
}

func (r *Run) addEvidence(events []*structpb.Struct, now time.Time) (*pb.AddEvidenceResponse, error) {
	secrets := r.sealer()
	b, err := r.sort(events, "events", nil, secrets)
	if err != nil {
		return nil, err
	}
	r.record(&pb.Event{Body: &pb.Event_Evidence{Evidence: b.sorted}, Withheld: secrets.keep(b.withheld)}, now)
	b.sorted.Added.RetrievedRunbooks = r.runbooks()
	return &pb.AddEvidenceResponse{Added: b.sorted.Added, Withholdings: b.sorted.Withholdings, Progress: r.progress()}, nil
}
