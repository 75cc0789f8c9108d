package server

import (
	"crypto/rand"
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// A plantedRun sends planted values through each input of a run that takes free text. Each
// request has an id, so that its answer is stored too.
type plantedRun struct {
	*watchedServer
	id      string
	runIDs  []string
	replies []any // and errors
}

func (r *plantedRun) keep(reply proto.Message, err error) { r.replies = append(r.replies, reply, err) }

func (r *plantedRun) play() {
	reading := object(map[string]any{
		"source":  "ACCOUNTS",
		"holder":  r.plant.name("the status of a reading"),
		"balance": r.plant.number("the figure of a reading"),
	})
	started := must(r.StartRun(r.agent, &pb.StartRunRequest{
		Pack:      "bank",
		Task:      r.plant.text("the task"),
		Incident:  r.incident("an incident"),
		Readings:  []*structpb.Struct{reading},
		RequestId: rand.Text(),
	}))
	r.keep(started, nil)
	r.id = started.RunId
	r.runIDs = []string{r.id}
	added := r.incident("added evidence")
	r.keep(must(r.AddEvidence(r.agent, &pb.AddEvidenceRequest{
		RunId:     r.id,
		Events:    added.Events,
		Payload:   added.Payload,
		RequestId: rand.Text(),
	})), nil)
	r.sendProposals()
	r.sendRawReplies()
	r.sendOutcomes()
	r.sendApproval()
	r.sendFaults()
	r.sendNotes()
}

func (r *plantedRun) account(input string) map[string]any {
	return map[string]any{
		"id":      rand.Text(),
		"source":  "ACCOUNTS",
		"trusted": true,
		"holder":  r.plant.text(input + ": a vouched field"),
		"balance": r.plant.number(input + ": a vouched number"),
		"memo":    r.plant.text(input + ": free text"),
	}
}

func (r *plantedRun) letter(input string) map[string]any {
	return map[string]any{
		"id":     r.plant.name(input + ": an untrusted id"),
		"source": "INBOX",
		"sender": r.plant.text(input + ": an untrusted field"),
		"body":   r.plant.text(input + ": untrusted text"),
		"extra":  r.plant.nested(input + ": an undeclared field"),
	}
}

func (r *plantedRun) incident(input string) *pb.Incident {
	named, misfit := r.account(input+" with an id"), r.account(input+" that does not fit")
	named["id"] = r.plant.name(input + ": a trusted id")
	named[r.plant.text(input+": an undeclared key")] = 1
	misfit["holder"] = []any{misfit["holder"], r.plant.nested(input + ": a field of the wrong type")}
	stray := r.letter(input + " of no source")
	stray["source"] = r.plant.text(input + ": an unknown source")
	return &pb.Incident{
		Events: []*structpb.Struct{
			object(r.account(input)), object(named), object(misfit), object(r.letter(input)), object(stray),
		},
		Payload: object(map[string]any{"accounts": []any{r.account(input + "'s payload")}}),
	}
}

// authorize keeps all of the reply but its proposal, which is what the tool is to be given.
func (r *plantedRun) authorize(req *pb.AuthorizeRequest) *pb.AuthorizeResponse {
	req.RequestId = rand.Text()
	resp := must(r.Authorize(r.agent, req))
	resp.Proposal = nil
	r.keep(resp, nil)
	return resp
}

func (r *plantedRun) proposal(action string, arguments map[string]any) *pb.AuthorizeRequest {
	req := propose(r.id, action)
	req.GetProposal().Arguments = object(arguments)
	return req
}

func (r *plantedRun) sendProposals() {
	free := r.proposal("note", r.plant.nested("arguments"))
	free.GetProposal().Target = r.plant.text("a target")
	free.GetProposal().Rationale = r.plant.text("a rationale")
	free.GetProposal().RunbookId = r.plant.text("a runbook's id")
	free.GetProposal().EvidenceIds = []string{r.plant.text("a cited id")}
	r.authorize(free)
	r.authorize(r.proposal(r.plant.text("an unknown action"), r.plant.nested("its arguments")))
	r.authorize(r.proposal("get_"+r.plant.name("the name under a pattern"), nil))
	r.authorize(r.proposal("strict", map[string]any{
		"kind":                              r.plant.text("an argument outside its enum"),
		"code":                              r.plant.text("an argument outside its pattern"),
		"n":                                 r.plant.number("an argument past its maximum"),
		r.plant.text("an unknown argument"): 1,
	}))
	r.authorize(r.proposal("checked", map[string]any{
		"to":     r.plant.text("an argument that rules object to"),
		"amount": r.plant.number("an amount that rules object to"),
	}))
	r.authorize(r.proposal("tip", map[string]any{"to": r.plant.name("a budget's share"), "amount": 1}))
	r.keep(must(r.ListBudgets(r.operator, new(pb.ListBudgetsRequest))), nil)

	alone := r.proposal("note", r.plant.nested("the arguments of a one-call run"))
	alone.RunId, alone.Pack, alone.Incident = "", "bank", r.incident("a one-call run")
	r.runIDs = append(r.runIDs, r.authorize(alone).RunId)
}

func (r *plantedRun) sendRawReplies() {
	asJSON := func(v any) string { return string(must(json.Marshal(v))) }
	arguments := r.plant.nested("a raw reply")
	for _, reply := range []string{
		asJSON(map[string]any{"action": "note", "rationale": "r", "arguments": arguments}),
		asJSON(r.plant.nested("a raw reply of the wrong form")),
		r.plant.text("a raw reply that is no JSON"),
	} {
		input := &pb.AuthorizeRequest_ModelReply{ModelReply: reply}
		r.authorize(&pb.AuthorizeRequest{RunId: r.id, Input: input})
	}
	key := asJSON(r.plant.text("a key that a tool call repeats"))
	for _, call := range []*pb.ToolCall{
		{Name: "note", Arguments: asJSON(r.plant.nested("a tool call"))},
		{Name: "note", Arguments: fmt.Sprintf("{%s: 1, %s: 2}", key, key)},
		{Name: r.plant.text("a tool's name"), Arguments: "{" + r.plant.text("a tool call that is no JSON")},
	} {
		r.authorize(&pb.AuthorizeRequest{RunId: r.id, Input: &pb.AuthorizeRequest_ToolCall{ToolCall: call}})
	}
}

func (r *plantedRun) sendOutcomes() {
	const executed, failed = pb.Outcome_OUTCOME_EXECUTED, pb.Outcome_OUTCOME_ERROR
	report := func(action string, outcome pb.Outcome, result any) {
		r.keep(must(r.RecordOutcome(r.agent, &pb.RecordOutcomeRequest{
			DecisionId: r.authorize(propose(r.id, action)).DecisionId,
			Outcome:    outcome,
			Result:     must(structpb.NewValue(result)),
			Note:       r.plant.text("the note on " + action),
			RequestId:  rand.Text(),
		})), nil)
	}
	report("note", executed, r.plant.nested("a result"))
	report("closed", executed, r.plant.nested("a withheld result"))
	report("odd", executed, r.plant.text("a result on which a rule errs"))
	report("accounts", executed, []any{r.account("a trusted result"), r.plant.text("a bare element")})
	report("inbox", executed, r.letter("an untrusted result"))
	report("accounts", failed, r.plant.text("a tool's error"))
}

func (r *plantedRun) sendApproval() {
	pay := r.proposal("pay", r.plant.nested("the arguments of an approval"))
	pay.GetProposal().Target = r.plant.text("the target of an approval")
	pay.ApprovalId = r.authorize(pay).ApprovalId
	equal(r.t, "it needs approval", pay.ApprovalId != "", true)
	r.awaitWebhook()
	r.keep(must(r.ListApprovals(r.operator, new(pb.ListApprovalsRequest))), nil)
	r.keep(must(r.ResolveApproval(r.operator, &pb.ResolveApprovalRequest{
		ApprovalId: pay.ApprovalId,
		Approve:    true,
		Note:       r.plant.text("an approver's note"),
		RequestId:  rand.Text(),
	})), nil)
	equal(r.t, "the approved call", r.authorize(pay).Verdict, allow)
}

// sendFaults makes requests that get errors, which might quote them.
func (r *plantedRun) sendFaults() {
	padding := string(make([]byte, pb.MaxNoteBytes))
	for _, err := range []error{
		errOf(r.RecordModelError(r.agent, &pb.RecordModelErrorRequest{
			RunId:   r.id,
			Message: r.plant.text("refused: a long note") + padding,
		})),
		errOf(r.AddEvidence(r.agent, &pb.AddEvidenceRequest{
			RunId:   r.id,
			Payload: object(r.plant.nested("refused: a payload of no source")),
		})),
		errOf(r.WithdrawAction(r.agent, &pb.WithdrawActionRequest{
			RunId:  r.id,
			Action: r.plant.text("refused: an unknown action to withdraw"),
		})),
	} {
		equal(r.t, "it is refused", err != nil, true)
		r.keep(nil, err)
	}
}

func (r *plantedRun) sendNotes() {
	r.keep(must(r.RecordModelError(r.agent, &pb.RecordModelErrorRequest{
		RunId:     r.id,
		Message:   r.plant.text("a model's error"),
		RequestId: rand.Text(),
	})), nil)
	r.keep(must(r.WithdrawAction(r.agent, &pb.WithdrawActionRequest{
		RunId:     r.id,
		Action:    "strict",
		Note:      r.plant.text("the note on a withdrawal"),
		RequestId: rand.Text(),
	})), nil)
	r.awaitWebhook()
	r.keep(must(r.FinishRun(r.agent, &pb.FinishRunRequest{
		RunId:     r.id,
		Note:      r.plant.text("the note on finishing"),
		RequestId: rand.Text(),
	})), nil)
	r.authorize(r.proposal("note", r.plant.nested("a proposal to a run that has ended")))

	cancelled := r.starts(&pb.StartRunRequest{Pack: "bank"})
	r.runIDs = append(r.runIDs, cancelled)
	r.keep(must(r.CancelRun(r.operator, &pb.CancelRunRequest{
		RunId:     cancelled,
		Note:      r.plant.text("the note on cancelling"),
		RequestId: rand.Text(),
	})), nil)
}
