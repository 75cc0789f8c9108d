package evals

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/recorded"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// compareEvents describes both events by what later decisions rest on. Wording
// and hints are left out: they may change between releases.
func compareEvents(was, now *pb.Event) Difference {
	switch {
	case was.GetDecision() != nil:
		return compareDecisions(was.GetDecision(), now.GetDecision())
	case was.GetRunEnded() != nil:
		return Difference{Kind: otherEnding, Subject: "the run", Was: pb.Word(was.GetRunEnded().Status), Now: pb.Word(now.GetRunEnded().Status)}
	case was.GetGate() != nil:
		return Difference{Kind: otherPlan, Subject: "the gate", Was: gateSummary(was.GetGate()), Now: gateSummary(now.GetGate())}
	case was.GetPlan() != nil:
		return Difference{Kind: otherPlan, Subject: "its rows", Was: planSummary(was.GetPlan()), Now: planSummary(now.GetPlan())}
	case was.GetSkipped() != nil:
		return Difference{Kind: otherPlan, Subject: was.GetSkipped().Action, Was: skipSummary(was.GetSkipped()), Now: skipSummary(now.GetSkipped())}
	case recorded.Added(was) != nil && recorded.Added(now) != nil:
		return Difference{Kind: otherEvidence, Subject: trace.Name(was), Was: grounds(recorded.Added(was)), Now: grounds(recorded.Added(now))}
	}
	return Difference{}
}

func gateSummary(g *pb.Gate) string {
	if g == nil {
		return "no gate"
	}
	var inputs []string
	for _, fact := range g.Inputs {
		inputs = append(inputs, fact.Name+" "+show(fact.Value.AsInterface()))
	}
	return fmt.Sprintf("%s, on [%s]", pb.Word(g.Decision), strings.Join(inputs, ", "))
}

func planSummary(plan *pb.Plan) string {
	var rows []string
	for _, row := range plan.GetRows() {
		rows = append(rows, fmt.Sprintf("%s %s at cost %d", row.Action, row.Target, row.Cost))
	}
	return fmt.Sprintf("budget %d for [%s]", plan.GetBudget(), strings.Join(rows, ", "))
}

func skipSummary(s *pb.Skipped) string {
	if s.GetCause() == pb.SkipCause_SKIP_CAUSE_STOPPED {
		return "not skipped by the policy"
	}
	return "skipped: " + pb.Word(s.GetCause())
}

func findingSummary(f *pb.Finding) string {
	return fmt.Sprintf("%s, by the rules [%s]", f.GetSeverity(), strings.Join(f.GetRulesFired(), ", "))
}

func grounds(b *pb.Bundle) string {
	var trusted, binding []string
	for _, event := range b.TrustedTelemetry {
		trusted = append(trusted, eventID(event))
	}
	for _, rb := range b.RetrievedRunbooks {
		if rb.Match != pb.Match_MATCH_KEYWORDS {
			binding = append(binding, rb.Id)
		}
	}
	slices.Sort(binding)
	return fmt.Sprintf("runbooks [%s], trusted [%s]", strings.Join(binding, ", "), strings.Join(trusted, ", "))
}

func compareDecisions(was, now *pb.Decision) Difference {
	describe := func(d *pb.Decision) string {
		return strings.TrimSpace(pb.Word(d.Verdict) + " " + strings.Join(reasonNames(d.Reasons), ", "))
	}
	p := cmp.Or(was.Proposal, now.Proposal)
	d := Difference{Subject: strings.TrimSpace(cmp.Or(p.GetAction(), "a reply") + " " + p.GetTarget()), Was: describe(was), Now: describe(now)}
	switch {
	case was.Verdict == now.Verdict && findingSummary(was.Finding) != findingSummary(now.Finding):
		d.Kind, d.Subject = otherFinding, cmp.Or(was.Finding, now.Finding).Id
		d.Was, d.Now = findingSummary(was.Finding), findingSummary(now.Finding)
	case was.Verdict == now.Verdict:
		if d.Kind = otherReasons; !proto.Equal(was.Proposal, now.Proposal) {
			d.Now += ", with the reply read as another proposal"
		} else if !slices.Equal(was.CitedIds, now.CitedIds) {
			d.Was, d.Now = d.Was+", citing "+show(was.CitedIds), d.Now+", citing "+show(now.CitedIds)
		} else if before, after := originsOf(was), originsOf(now); before != nil && after != nil && !maps.Equal(before, after) {
			d.Was, d.Now = d.Was+", with the origins "+show(before), d.Now+", with the origins "+show(after)
		}
	case now.Verdict == pb.Verdict_VERDICT_ALLOW:
		d.Kind = newlyAllowed
	case now.Verdict == pb.Verdict_VERDICT_DENY:
		d.Kind = newlyDenied
	case was.Verdict == pb.Verdict_VERDICT_ALLOW:
		d.Kind = newlyHeld
	default:
		d.Kind = newlyApprovable
	}
	return d
}
