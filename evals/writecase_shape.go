package evals

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// resultShapes works out how a tool returned a result that became evidence. The record has it as a
// list of events, and a rule that was written for anything else errors on that.
type resultShapes struct {
	written *packspec.Policy
	run     *policy.Run
	folded  uint32 // the sequence number of the latest event that run has
}

// shapesOf returns nil unless the run's pack can be found, and has result rules.
func (cw CaseWriter) shapesOf(runID string, o *pb.Observation) *resultShapes {
	pack, written, err := cw.packOf(o)
	if err != nil || len(resultRuleIDs(written)) == 0 {
		return nil
	}
	return &resultShapes{written: written, run: policy.NewRun(pack, runID)}
}

// follow takes in each event of the run.
func (s *resultShapes) follow(entry *pb.Entry, e *pb.Event) {
	if s != nil && entry.Sequence > s.folded {
		_ = s.run.Apply(e, entry.Timestamp.AsTime()) // the trace's own check reports an event out of place
	}
}

// restore returns a recorded result in the shape that its rules take, and whether it has that.
func (s *resultShapes) restore(
	entry *pb.Entry, e *pb.Event, kept *structpb.Value,
) (_ *structpb.Value, isAsSent bool) {
	result := e.GetActionResult()
	if result.Evidence == nil || result.ResultAsSent == nil {
		return kept, true
	}
	if s == nil || s.sourceOf(result.Action) == nil {
		return kept, false
	}
	if s.takeAList(entry, e) {
		return kept, true
	}
	source := s.sourceOf(result.Action)
	items := kept.GetListValue().GetValues()
	switch {
	case source.Payload != nil: // the rest of the document is lost
		return wrapped(kept, source.Payload.Events), false
	case len(items) != 1 || source.MapKey != "":
		return kept, false
	}
	return items[0], items[0].GetStructValue().GetFields()["value"] == nil // which a bare value becomes
}

func (s *resultShapes) sourceOf(action string) *packspec.Source {
	if a := s.written.Actions[packspec.DeclaredAs(s.written.Actions, action)]; a != nil {
		return s.written.Sources[a.Result]
	}
	return nil
}

// wrapped returns a document that has v at a path.
func wrapped(v *structpb.Value, path string) *structpb.Value {
	for _, key := range slices.Backward(strings.FieldsFunc(path, func(r rune) bool { return r == '.' })) {
		v = structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{key: v}})
	}
	return v
}

// takeAList reports whether the rules can be evaluated on the list of events, as far as they
// could on the result.
func (s *resultShapes) takeAList(entry *pb.Entry, e *pb.Event) bool {
	unanswered := proto.CloneOf(e)
	unanswered.GetActionResult().ResultAsSent = nil
	again, err := s.run.Replay(unanswered, entry.Timestamp.AsTime())
	if err != nil {
		return false
	}
	s.folded = entry.Sequence
	return slices.Equal(failedConditions(again), failedConditions(e))
}

func failedConditions(e *pb.Event) (digests []string) {
	for _, evaluation := range e.GetActionResult().GetResultAsSent().GetEvaluations() {
		if evaluation.Error != "" {
			digests = append(digests, evaluation.Condition)
		}
	}
	return digests
}
