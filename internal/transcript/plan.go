package transcript

import (
	"fmt"

	pb "example.com/interlock/proto/interlock/v1"
)

func (p *Printer) precheck(g *pb.Gate) {
	p.Line("GATE: %s%s", pb.Word(g.Decision), suffix(g.Reason))
	for _, fact := range g.Inputs {
		value := "unknown"
		if fact.Value != nil {
			value = compact(fact.Value)
		}
		p.Line("  %s is %s (%s)", fact.Name, value, fact.Source)
	}
}

func (p *Printer) plan(plan *pb.Plan) {
	p.Line("PLAN: frozen with a budget of %d, under %s, for %s",
		plan.Budget, plan.Authorization, List(plan.Origins))
	for _, row := range plan.Rows {
		terms := fmt.Sprintf("score %g, cost %d", row.Score, row.Cost)
		if row.Passive {
			terms += ", passive"
		}
		p.Line("  %s %s %s (%s): %s", row.Id, row.Action, row.Target, terms, row.Reason)
	}
}
