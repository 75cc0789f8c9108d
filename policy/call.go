package policy

import (
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/reply"
	"example.com/interlock/policy/internal/secret"
	pb "example.com/interlock/proto/interlock/v1"
)

// A call is a request for a decision, as it has been read.
type call struct {
	run     *Run
	now     time.Time
	sealer  *secret.Sealer
	budgets map[BudgetShare]Tally

	approvalID string // the one that it names, if any
	sameTurn   bool   // whether it shares the run's latest turn

	callID    string     // as it is recorded
	repeats   *namedCall // set if the tool has been let run under that id
	reusesID  bool       // whether that was for another action, target or arguments
	continues *namedCall // set if it was paused or skipped under that id, and so is counted already

	parsed      *pb.Proposal // the model's text as it was read, secrets included
	proposal    *pb.Proposal // what is judged and recorded; nil if there is none to read
	unreadable  []*pb.Reason // why there is none
	unreadBytes int          // its size, if a closed run would not read it

	// These are nil unless redaction changed the target or the arguments.
	unredacted *pb.Proposal // what their schema and conditions judge; in a replay it is lost
	asSent     *pb.AsSent   // what those made of it
}

// maxClosedInput is the most that a closed run reads and records of a call. It has no
// limit left to stop a caller who would fill the ledger.
const maxClosedInput = pb.MaxNoteBytes

// readCall takes the proposal out of a request, and the secrets out of that. Text that cannot be
// read as a proposal will be denied, and a call that could not be recorded is an error.
func (r *Run) readCall(req *pb.AuthorizeRequest, now time.Time) (call, error) {
	if err := checkLength("approval_id", req.GetApprovalId(), pb.MaxLabelBytes); err != nil {
		return call{}, err
	}
	if err := r.checkHasKey(); err != nil {
		return call{}, err
	}
	if r.oneCall && req.GetCallId() != "" {
		return call{}, invalid("call_id", "a one-call run knows no earlier call; open a run with a key")
	}
	c := call{run: r, now: now, approvalID: req.GetApprovalId(), callID: recordedCallID(req.GetCallId())}
	c.sameTurn = req.GetSameTurn() && r.inTurn > 0 && c.approvalID == ""
	if r.status(now) != pb.RunStatus_RUN_STATUS_OPEN {
		if size := rawSize(req) + proto.Size(req.GetProposal()); size > maxClosedInput {
			c.unreadBytes = size
			return c, nil
		}
	}
	if err := c.readProposal(req); err != nil {
		return call{}, err
	}
	c.sealSecrets()
	c.recognize()
	return c, nil
}

// rawSize is the size of the model's own text in a call.
func rawSize(req *pb.AuthorizeRequest) int {
	toolCall := req.GetToolCall()
	return len(req.GetModelReply()) + len(toolCall.GetName()) + len(toolCall.GetArguments())
}

func (c *call) readProposal(req *pb.AuthorizeRequest) error {
	modelReply, isReply := req.GetInput().(*pb.AuthorizeRequest_ModelReply)
	switch {
	case isReply:
		c.parsed, c.unreadable = c.run.pack.parser.Parse(modelReply.ModelReply)
		c.proposal = c.parsed
	case req.GetToolCall() != nil:
		c.parsed, c.unreadable = reply.ParseCall(req.GetToolCall())
		c.proposal = c.parsed
	case req.GetProposal() != nil:
		c.proposal = req.GetProposal()
	default:
		return invalid("proposal", "send a proposal, a model_reply or a tool_call")
	}
	if err := jsonval.Storable(jsonval.Of(c.proposal.GetArguments())); err != nil {
		fault := invalid("proposal.arguments", "it "+err.Error())
		if errors.Is(err, jsonval.ErrTooDeep) {
			fault.Code = pb.CodeLimitExceeded
			fault.Limit = pb.MaxDepth
		}
		return fault
	}
	return nil
}

// sealSecrets replaces the proposal with one that holds no secret, and nothing to redact.
func (c *call) sealSecrets() {
	pack := c.run.pack
	if !pack.catalog.HasSecrets || c.proposal == nil {
		return
	}
	declared := secret.Declared{
		HasRunbook:      pack.runbooks.Has(c.proposal.RunbookId),
		SecretArguments: pack.secretArguments,
	}
	if a := pack.actionNamed(c.proposal.Action); a != nil {
		declared.Action, declared.IsPattern = a.arguments, a.isPattern
	}
	c.sealer = c.run.sealer()
	sealed := c.sealer.Proposal(c.proposal, declared)
	redacted, isWhole := c.sealer.Redact(sealed, declared)
	c.proposal = redacted
	if !isWhole {
		c.unredacted, c.asSent = sealed, new(pb.AsSent)
	}
}

// keepRawInput puts the model's own text in the decision, where the record may have it.
func (c *call) keepRawInput(req *pb.AuthorizeRequest, d *pb.Decision) {
	modelReply, isReply := req.GetInput().(*pb.AuthorizeRequest_ModelReply)
	switch size := rawSize(req); {
	case c.unreadBytes > 0:
		d.OversizedReplyBytes = uint32(c.unreadBytes)
	case size > pb.MaxReplyBytes:
		d.OversizedReplyBytes = uint32(size)
	case c.run.pack.catalog.HasSecrets: // raw text could hold one anywhere, in any spelling
	case isReply:
		d.ModelReply = &modelReply.ModelReply
	default:
		d.ToolCall = req.GetToolCall()
	}
}

// AsAuthorize returns the call that a request to validate asks about.
func AsAuthorize(req *pb.ValidateRequest) *pb.AuthorizeRequest {
	asked := &pb.AuthorizeRequest{CallId: req.GetCallId()}
	switch input := req.GetInput().(type) {
	case *pb.ValidateRequest_Proposal:
		asked.Input = &pb.AuthorizeRequest_Proposal{Proposal: input.Proposal}
	case *pb.ValidateRequest_ModelReply:
		asked.Input = &pb.AuthorizeRequest_ModelReply{ModelReply: input.ModelReply}
	case *pb.ValidateRequest_ToolCall:
		asked.Input = &pb.AuthorizeRequest_ToolCall{ToolCall: input.ToolCall}
	}
	return asked
}
