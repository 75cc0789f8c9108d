package orchestrator

import (
	"io"
	"path/filepath"

	"example.com/interlock/internal/actions"
	"example.com/interlock/internal/atomicfile"
	"example.com/interlock/modelclient"
	"example.com/interlock/orchestrator/internal/record"
	pb "example.com/interlock/proto/interlock/v1"
)

// An auditEntry is a call of a tool, and what the model was told of it.
type auditEntry struct {
	Tool      string `json:"tool"`
	Arguments any    `json:"arguments"`
	Result    any    `json:"result"`
	Note      string `json:"note,omitempty"`
}

// auditCall keeps a call, refused or not. The model's answer is not one.
func (r *run) auditCall(p *pb.Proposal, call *modelclient.ToolCall, fb *feedback) {
	entry := auditEntry{
		Tool:      p.GetAction(),
		Arguments: p.GetArguments().AsMap(),
		Result:    fb.Result,
		Note:      fb.Note,
	}
	if fb.Error != "" {
		entry.Result = feedback{Error: fb.Error, Decision: fb.Decision}
	}
	switch {
	case p == nil && call != nil: // the server made no proposal of it
		entry.Tool = call.Name
		entry.Arguments = string(call.Arguments)
	case p == nil, isAnswer(actions.Named(r.pack, p.Action)):
		return
	}
	r.audit = append(r.audit, entry)
	_ = r.writeAudit(r.audit) // now, in case the process is killed; save tries again and reports
}

func (o *Orchestrator) writeAudit(entries []auditEntry) error {
	if o.Scenario.spec.Audit == "" {
		return nil
	}
	if entries == nil {
		entries = []auditEntry{} // a list, not null
	}
	path := filepath.Join(o.OutDir, o.Scenario.spec.Audit)
	return atomicfile.Write(path, func(w io.Writer) error { return record.WriteJSON(w, entries) })
}
