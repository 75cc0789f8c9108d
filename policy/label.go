package policy

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/label"
	pb "example.com/interlock/proto/interlock/v1"
)

// A label is recorded in the event that gives it, and so is the run's before the caller hears
// of that event. No call can be made from what a label stands for, and be judged without it.

// compileLabels declares the pack's labels, and compiles those of its sources.
func (p *Pack) compileLabels(c *compile.Context) {
	p.labels = label.Declare(c.Policy)
	p.info.Labels = p.labels.Names
	p.sourceLabels = map[*evidence.Source]label.Grants{}
	for _, source := range p.catalog.Sources {
		if specs := c.Policy.Sources[source.Name].Labels; len(specs) > 0 {
			scope := c.ItemScope(source.Name, source.Readable)
			p.sourceLabels[source] = p.labels.CompileGrants(c, specs, scope)
		}
	}
}

func (a *action) compileLabels(c *compile.Context, labels *label.Catalog, spec *packspec.Action) {
	if len(spec.Labels) == 0 {
		return
	}
	a.labels = labels.CompileGrants(c, spec.Labels, c.ActionScope(a.arguments.Types, a.arguments.TakesAny()))
	for _, grant := range a.labels {
		if grant.When != nil {
			a.labelData = append(a.labelData, c.DataReadBy(grant.When)...)
		}
	}
}

// A labeller gathers the labels that the run's next event gives it.
type labeller struct {
	run                *Run
	decisionID, action string // of the call behind that event, if there is one
	given              label.Set
}

// give adds a label unless the run has it. It returns nil, or the label to say more of its cause.
func (l *labeller) give(name string, cause pb.LabelCause, inDoubt bool) *pb.Label {
	if !l.run.labels.Lacks(name, inDoubt) || !l.given.Lacks(name, inDoubt) {
		return nil
	}
	given := &pb.Label{
		Name:       name,
		Cause:      cause,
		RunId:      l.run.id,
		Sequence:   l.run.sequence + 1,
		DecisionId: l.decisionID,
		Action:     l.action,
		InDoubt:    inDoubt,
	}
	l.given = l.given.With(given)
	return given
}

func (l *labeller) giveFromSource(labels iter.Seq2[string, bool], source *evidence.Source, itemID string) {
	for name, inDoubt := range labels {
		if given := l.give(name, pb.LabelCause_LABEL_CAUSE_SOURCE, inDoubt); given != nil {
			given.Source, given.EventId = source.Name, l.run.pack.catalog.Showable(itemID)
		}
	}
}

// giveForEvidence gives the labels of the items that a delivery adds, for whoever the run acts.
func (l *labeller) giveForEvidence(sorted evidence.Sorted, principal *structpb.Struct) {
	pack := l.run.pack
	l.giveIfMarked(sorted.Evidence.Withholdings)
	if len(pack.sourceLabels) == 0 {
		return
	}
	world := &condition.World{Principal: condition.NewRecord(principal, pack.principal.Readable)}
	for item := range pack.catalog.Admitted(sorted) {
		in := &condition.Input{Event: item.Record(), World: world}
		l.giveFromSource(pack.sourceLabels[item.Source].For(in, nil), item.Source, evidence.ID(item.View))
	}
}

// giveIfMarked labels a run that was shown text which the screen marked.
func (l *labeller) giveIfMarked(withholdings []*pb.Withholding) {
	for _, w := range withholdings {
		if w.Reason.GetCode() != pb.CodeFieldFlagged {
			continue
		}
		if given := l.give(pb.FlaggedLabel, pb.LabelCause_LABEL_CAUSE_SCREEN, false); given != nil {
			given.EventId = w.EventId
		}
	}
}

// labelsIfAllowed returns those that an ALLOW of the call gives. The labels of its result's
// source do not wait for the result, so that a call made beside it finds them.
func (j *judgement) labelsIfAllowed(decisionID string) label.Set {
	if j.action == nil || j.run.pack.labels.Names == nil {
		return nil
	}
	l := labeller{run: j.run, decisionID: decisionID, action: j.proposal.Action}
	if j.action.labels != nil {
		call := j.ruleCall()
		for name, inDoubt := range j.action.labels.For(call.AsSent, call.Log) {
			l.give(name, pb.LabelCause_LABEL_CAUSE_ACTION, inDoubt)
		}
	}
	source := j.action.result
	l.giveFromSource(j.run.pack.sourceLabels[source].Certain().Unseen(), source, "")
	return l.given
}

// labelsToLeave returns the run's labels, and all that a result could add which is yet to be
// reported. That could arrive once the next run under its key has started.
func (r *Run) labelsToLeave() label.Set {
	labels := r.labels
	for _, id := range packspec.Names(r.permits) {
		p := r.permits[id]
		if p.reportedIn > 0 {
			continue
		}
		l := labeller{run: r, decisionID: id, action: p.name}
		for _, name := range r.pack.labelsOfResult(p.action) {
			if given := l.give(name, pb.LabelCause_LABEL_CAUSE_RESULT_OWED, true); given != nil {
				given.Sequence = p.sequence
			}
		}
		labels = labels.With(l.given...)
	}
	return labels
}

// labelsOfResult returns those that a result of an action could give.
func (p *Pack) labelsOfResult(a *action) []string {
	var names []string
	for _, grant := range p.sourceLabels[a.result] {
		names = append(names, grant.Name)
	}
	for _, rule := range a.resultRules {
		names = append(names, rule.Label)
	}
	if p.catalog.Marks() {
		names = append(names, pb.FlaggedLabel)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
