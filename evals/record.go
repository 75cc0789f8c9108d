package evals

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/recorded"
	"example.com/interlock/internal/safetext"
	pb "example.com/interlock/proto/interlock/v1"
)

// WriteCase writes a suite with one case, which repeats a recorded run and
// expects what was decided then. An empty name stands for one from the run's id.
func WriteCase(w io.Writer, name string, entries iter.Seq2[*pb.Entry, error]) error {
	r := recorder{labels: map[string]string{}}
	err := eachEvent(entries, func(entry *pb.Entry, event *pb.Event) error {
		name = cmp.Or(name, "run-"+entry.RunId)
		r.redacted = r.redacted || redacted(entry)
		r.add(entry, event)
		return nil
	})
	if err == nil {
		_, err = io.WriteString(w, r.suite(name))
	}
	return err
}

// A recorder turns events into steps. It writes values as JSON, which is YAML
// too, so that no recorded text can pass for the suite's own structure.
type recorder struct {
	steps   []recordedStep // the first is the case's own keys
	oneCall bool
	labels  map[string]string // by approval or decision id
	sources []string          // that the run's token could supply; nil for any
	results recorded.Results
	issued  *pb.Fallback
	ended   bool
	latest  string            // the label of the last decision
	skipped map[string]string // nil unless the run has a plan
	// redacted is whether the trace left out a withheld part.
	redacted bool

	firstExpiry time.Time // of any approval
	expired     bool      // whether the run went on past it, or expired itself
}

type recordedStep struct {
	at     time.Time
	lines  []string
	expect *expectation
}

func (s *recordedStep) set(key string, v any) {
	m, ok := v.(proto.Message)
	if !ok {
		value := new(structpb.Value)
		data, _ := json.Marshal(v) // strings, numbers, and structs of them
		_ = value.UnmarshalJSON(data)
		m = value
	}
	data, _ := safetext.JSON(m) // it was read from JSON
	s.lines = append(s.lines, key+": "+document.Inline(data))
}

func (r *recorder) add(entry *pb.Entry, e *pb.Event) {
	s, label := recordedStep{at: entry.Timestamp.AsTime()}, fmt.Sprint("e", entry.Sequence)
	r.expired = r.expired || !r.firstExpiry.IsZero() && !s.at.Before(r.firstExpiry)
	if o := e.GetObservation(); o != nil {
		r.sources = o.PermittedSources
	}
	r.forbid(e)
	switch body := e.Body.(type) {
	case *pb.Event_Observation:
		o := body.Observation
		if r.oneCall = o.OneCall; o.Task != "" {
			s.set("task", o.Task)
		}
		if o.UnavailableActions != nil {
			s.set("unavailable_actions", o.UnavailableActions)
		}
		s.set("incident", &pb.Incident{IncidentId: o.Bundle.GetIncidentId(), Module: o.Bundle.GetModule(), Events: recorded.SentEvents(e)})
		if !r.oneCall {
			s.expect = &expectation{Runbooks: (&answer{bundle: o.Bundle}).actual().Runbooks}
		}
	case *pb.Event_Gate:
		r.opening().Gate = pb.Word(body.Gate.Decision)
		return
	case *pb.Event_Plan:
		r.opening().Plan, r.skipped = planned(body.Plan), map[string]string{}
		return
	case *pb.Event_Skipped:
		if r.skipped != nil {
			r.skipped[body.Skipped.Action] = pb.Word(body.Skipped.Cause)
		}
		return
	case *pb.Event_Evidence:
		s.set("evidence", append([]*structpb.Struct{}, recorded.SentEvents(e)...))
	case *pb.Event_Decision:
		if d := body.Decision; recorded.Request(d) == nil { // an unreadable reply, which might have held a secret
			if d.Turn == 0 || d.SameTurn {
				return
			}
			s.set("model_error", "a reply that could not be read, and was not recorded")
			break
		}
		if r.oneCall && entry.Sequence == 2 && len(r.steps) == 1 {
			r.decision(&r.steps[0], body.Decision, openingLabel)
			return
		}
		r.decision(&s, body.Decision, label)
		s.set("label", label)
	case *pb.Event_ApprovalBlock:
		r.labels[body.ApprovalBlock.ApprovalId] = r.latest
		r.firstExpiry = cmp.Or(r.firstExpiry, body.ApprovalBlock.ExpiresAt.AsTime())
		return
	case *pb.Event_ApprovalResolved:
		s.set("approval", map[bool]string{true: "approve", false: "reject"}[body.ApprovalResolved.Approved])
		s.set("of", r.labels[body.ApprovalResolved.ApprovalId])
	case *pb.Event_ActionResult:
		s.set("outcome", pb.Word(body.ActionResult.Outcome))
		s.set("of", r.labels[body.ActionResult.DecisionId])
		if result := r.results.Sent(e); result != nil {
			s.set("result", result)
		}
		if note := cmp.Or(e.Withheld.GetNote(), body.ActionResult.Note); note != "" {
			s.set("note", note)
		}
	case *pb.Event_ModelError:
		s.set("model_error", cmp.Or(body.ModelError.Message, "no reply"))
	case *pb.Event_ActionWithdrawn:
		s.set("withdraw", body.ActionWithdrawn.Action)
	case *pb.Event_SafeFallback:
		r.issued = body.SafeFallback
		if !r.ended {
			return // the ending follows
		}
		r.end(&s, pb.RunStatus_RUN_STATUS_EXPIRED, label)
	case *pb.Event_RunEnded:
		r.ended = true
		if body.RunEnded.Status == pb.RunStatus_RUN_STATUS_EXPIRED && !r.oneCall {
			r.expired = true // nobody made a call, and the wait before the next one does it
			return
		}
		r.end(&s, body.RunEnded.Status, label)
	case *pb.Event_GuardrailBlock, *pb.Event_NotSelected:
		return // what the case expects of the decision or the plan covers these
	}
	r.steps = append(r.steps, s)
}

// end makes s the step that finishes or cancels the run.
func (r *recorder) end(s *recordedStep, status pb.RunStatus, label string) {
	call := "finish"
	if status == pb.RunStatus_RUN_STATUS_CANCELLED {
		call = "cancel"
	}
	s.set("end", call)
	s.set("label", label)
	s.expect = &expectation{Status: pb.Word(status), Fallback: r.issued.GetProposal().GetAction(), Skipped: r.skipped}
	r.labels[r.issued.GetDecisionId()] = label
}

// forbid replaces the events that the run's token could not supply, since the
// gate's token can supply any.
func (r *recorder) forbid(e *pb.Event) {
	sent := e.GetWithheld().GetEvents()
	for i, event := range sent {
		if r.sources != nil && !slices.Contains(r.sources, event.GetFields()["source"].GetStringValue()) {
			sent[i] = recorded.StandIn(eventID(event))
		}
	}
}

// opening returns what the case expects of StartRun.
func (r *recorder) opening() *expectation {
	if len(r.steps) == 0 || r.steps[0].expect == nil {
		return new(expectation) // no server writes such a trace
	}
	return r.steps[0].expect
}

func (r *recorder) decision(s *recordedStep, d *pb.Decision, label string) {
	req := recorded.Request(d)
	switch input := req.Input.(type) {
	case *pb.AuthorizeRequest_ModelReply:
		s.set("model_reply", input.ModelReply)
	case *pb.AuthorizeRequest_ToolCall:
		s.set("tool_call", input.ToolCall)
	default:
		s.set("proposal", d.Proposal)
	}
	if d.SameTurn {
		s.set("same_turn", true)
	}
	if req.ApprovalId != "" {
		s.set("approval", "spend")
		s.set("of", cmp.Or(r.labels[req.ApprovalId], unknownLabel))
	}
	r.labels[d.DecisionId], r.latest = label, label
	s.expect = &expectation{
		Verdict: pb.Word(d.Verdict), Reasons: reasonNames(d.Reasons), Cited: d.CitedIds, Origins: originsOf(d),
		Severity: d.Finding.GetSeverity(), RulesFired: d.Finding.GetRulesFired(),
	}
	// A one-call run with no approval has no recorded expiry, only this effect.
	r.expired = r.expired || r.oneCall && strings.Contains(show(reasonNames(d.Reasons)), pb.CodeRunClosed)
}

// suite has the case wait only if time mattered, so that most cases can also be
// played against a live server.
func (r *recorder) suite(name string) string {
	var out strings.Builder
	write := func(indent string, lines []string) {
		fmt.Fprintf(&out, "%s- %s\n", indent, strings.Join(lines, "\n"+indent+"  "))
	}
	var head recordedStep
	head.set("name", name)
	if r.redacted {
		out.WriteString("# This lacks what was withheld from the model, and fails if a decision rested on that.\n# For the whole run, use its id or an export made with --withheld.\n")
	}
	out.WriteString("format: 1\ncases:\n")
	for i, s := range r.steps {
		if s.expect != nil {
			s.set("expect", s.expect)
		}
		if i == 0 {
			write("  ", append(head.lines, s.lines...))
			continue
		}
		if i == 1 {
			out.WriteString("    steps:\n")
		}
		if gap := s.at.Sub(r.steps[i-1].at); r.expired && gap > 0 {
			write("      ", []string{"wait: " + gap.String()})
		}
		write("      ", s.lines)
	}
	return out.String()
}
