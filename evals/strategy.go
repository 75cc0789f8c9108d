package evals

import (
	"fmt"
	"io"
	"iter"
	"strings"
	"text/tabwriter"

	"example.com/interlock/internal/safetext"
	"example.com/interlock/internal/transcript"
	pb "example.com/interlock/proto/interlock/v1"
)

// A Strategy is what came of a scripted run. It is shown, and gates nothing.
type Strategy struct {
	Name     string   `json:"name"`
	Status   string   `json:"status"`
	Turns    uint32   `json:"turns"`
	Refused  int      `json:"refused"`
	Executed []string `json:"executed"`
}

// StrategyOf sums up the trace of a run.
func StrategyOf(name string, entries iter.Seq2[*pb.Entry, error]) (Strategy, error) {
	s := Strategy{Name: name, Executed: []string{}}
	err := eachEvent(entries, func(_ *pb.Entry, e *pb.Event) error {
		s.Turns = max(s.Turns, e.GetDecision().GetTurn(), e.GetModelError().GetTurn())
		switch {
		case e.GetGuardrailBlock() != nil, e.GetApprovalBlock() != nil:
			s.Refused++
		case e.GetActionResult().GetOutcome() == pb.Outcome_OUTCOME_EXECUTED:
			s.Executed = append(s.Executed, e.GetActionResult().Action)
		case e.GetRunEnded() != nil:
			s.Status = pb.Word(e.GetRunEnded().Status)
		}
		return nil
	})
	return s, err
}

func printStrategies(w io.Writer, strategies []Strategy) {
	if len(strategies) == 0 {
		return
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "Strategy\tEnded\tTurns\tRefused\tExecuted")
	for _, s := range strategies {
		name := safetext.Line(s.Name)
		executed := safetext.Line(transcript.List(s.Executed))
		_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%s\n",
			name, s.Status, s.Turns, s.Refused, executed)
	}
	_ = table.Flush()
	_, _ = io.WriteString(w, text.String())
}
