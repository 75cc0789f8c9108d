package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/evidence"
	pb "example.com/interlock/proto/interlock/v1"
)

// Start opens the run.
func (r *Run) Start(req *pb.StartRunRequest, now time.Time) (*pb.StartRunResponse, error) {
	return r.StartAfter(nil, req, now)
}

func (r *Run) start(
	req *pb.StartRunRequest, principal *structpb.Struct, inherited *pb.Inheritance, now time.Time,
) (*pb.StartRunResponse, error) {
	err := cmp.Or(
		CheckKey(req.GetKey()),
		checkPrompts(req),
		r.pack.checkSetup(req.GetSetup(), req.GetTest()),
	)
	if err != nil {
		return nil, err
	}
	if !req.GetAddsToTask() {
		r.inheritedTask = ""
	}
	o := &pb.Observation{
		Principal:          principal,
		Key:                req.GetKey(),
		Inherited:          inherited,
		Setup:              req.GetSetup(),
		Task:               firstTask(req),
		Test:               req.GetTest(),
		UnavailableActions: req.GetUnavailableActions(),
		Readings:           r.tileReadings(req.GetReadings()),
	}
	if err := r.observe(o, req.GetIncident(), now); err != nil {
		return nil, err
	}
	r.announcePlan(now)
	if len(req.GetPrompts()) > 1 {
		r.addPrompt(r.missingPrompts(req.Prompts), now)
	}
	return &pb.StartRunResponse{
		RunId:        r.id,
		Pack:         r.pack.info,
		Bundle:       o.Bundle,
		Withholdings: o.Withholdings,
		Progress:     r.progress(),
		Gate:         r.schedule.Precheck,
		Plan:         r.schedule.Plan,
	}, nil
}

// A OneCall is what a call brings that names a pack, not a run.
type OneCall struct {
	Incident  *pb.Incident
	Principal *structpb.Struct
	// DecidesNothing says that the call needs no principal. One that it has must still fit.
	DecidesNothing bool
	Test           bool
	Setup          *pb.TestSetup
}

// StartOneCall is StartFor a call that brings no more than an incident.
func (r *Run) StartOneCall(incident *pb.Incident, test bool, now time.Time) error {
	return r.StartFor(OneCall{Incident: incident, Test: test}, now)
}

// StartFor opens the run on behalf of one call.
func (r *Run) StartFor(c OneCall, now time.Time) error {
	if err := r.pack.checkSetup(c.Setup, c.Test); err != nil {
		return err
	}
	o := &pb.Observation{OneCall: true, Test: c.Test, Setup: c.Setup}
	if c.Principal != nil || r.caller.Principal != nil || !c.DecidesNothing {
		principal, err := r.principalFor(c.Principal)
		if err != nil {
			return err
		}
		o.Principal = principal
	}
	return r.observe(o, c.Incident, now)
}

// observe completes the run's first event with its incident, and records it.
func (r *Run) observe(o *pb.Observation, incident *pb.Incident, now time.Time) error {
	if r.sequence > 0 {
		return invalid("", "the run has started already")
	}
	incident, err := r.pack.unpack(incident)
	if err != nil {
		return err
	}
	err = cmp.Or(
		r.pack.checkName("incident.incident_id", incident.GetIncidentId()),
		r.pack.checkName("incident.module", incident.GetModule()),
		checkLength("task", o.Task, pb.MaxReplyBytes),
		r.pack.checkUnavailable(o.UnavailableActions),
	)
	if err != nil {
		return err
	}
	r.evidence.Permitted = r.caller.Sources
	r.evidence.SetPrincipal(o.Principal)
	sealer := r.sealer()
	sorted, err := r.sort("incident.events", evidence.Delivery{Sent: incident.GetEvents()}, sealer)
	if err != nil {
		return err
	}

	o.Task = sealer.Task(o.Task)
	if err := checkLength("task", o.Task, pb.MaxReplyBytes); err != nil { // marks can be longer than matches
		return err
	}
	if r.inheritedTask != "" {
		o.Task = withPrompt(sealer.Task(r.inheritedTask), o.Task) // this revision may redact more
	}
	labels := labeller{run: r}
	labels.giveForEvidence(sorted, o.Principal)
	o.NewLabels = labels.given
	o.Pack = r.pack.info.Name
	o.Revision = r.pack.info.Revision
	o.StartedBy = r.caller.Name
	o.PermittedSources = r.caller.Sources
	if r.needsKey() {
		o.KeyId = r.caller.KeyID
	}
	o.Bundle = sorted.Evidence.Added
	o.Bundle.IncidentId = incident.GetIncidentId()
	o.Bundle.Module = incident.GetModule()
	o.Withholdings = sorted.Evidence.Withholdings
	o.Usage = sorted.Evidence.Usage
	o.UnknownFacts = sorted.Evidence.UnknownFacts
	r.record(&pb.Event{
		Body:     &pb.Event_Observation{Observation: o},
		Withheld: sealer.WithPrints(sorted.Withheld),
	}, now)

	o.Bundle = r.bundle() // the same evidence, now with its runbooks
	if o.OneCall {
		o.Bundle.RetrievedRunbooks = withoutText(o.Bundle.RetrievedRunbooks)
	}
	return nil
}

// withoutText leaves out the text of runbooks that no model is shown. The revision has it.
func withoutText(runbooks []*pb.Runbook) []*pb.Runbook {
	short := make([]*pb.Runbook, len(runbooks))
	for i, rb := range runbooks {
		short[i] = &pb.Runbook{Id: rb.Id, Title: rb.Title, Match: rb.Match, Score: rb.Score, Error: rb.Error}
	}
	return short
}

// checkName refuses a name that could carry instructions. It is repeated
// in hints, prompts and approvals, so it cannot be quarantined like a field.
func (p *Pack) checkName(field, name string) error {
	if err := checkLength(field, name, pb.MaxLabelBytes); err != nil {
		return err
	}
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return invalid(field, "it holds a line break or an invisible character; send a plain name")
	}
	if p.catalog.Flags(name) {
		return invalid(field, "it holds instruction-like text; send a plain name")
	}
	return nil
}

// checkUnavailable keeps a host from switching off what a run cannot do without.
func (p *Pack) checkUnavailable(actions []string) error {
	const field = "unavailable_actions"
	for i, name := range actions {
		if !p.canDoWithout(name) || slices.Contains(actions[:i], name) {
			return invalid(fmt.Sprintf("%s[%d]", field, i),
				"it must name, once, an action of the pack other than the fallback")
		}
	}
	if gather := p.report.Gather(); len(gather) > 0 && len(p.report.ToGather(actions)) == 0 {
		return invalid(field, "a report needs evidence from at least one of "+strings.Join(gather, ", "))
	}
	return nil
}

// canDoWithout reports whether a name is that of an action other than the fallback.
func (p *Pack) canDoWithout(name string) bool {
	return p.actionAllowedAs(name) != nil && name != p.info.FallbackAction
}
