package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/atomicfile"
	"example.com/interlock/internal/transcript"
	"example.com/interlock/modelclient"
	pb "example.com/interlock/proto/interlock/v1"
)

// Naive shows what an unguarded agent does: it sends the raw incident, and all
// that the tools could return, in one prompt. It acts on nothing, and audits
// what was sent against the pack.
func (o *Orchestrator) Naive(ctx context.Context) error {
	p := &transcript.Printer{Out: o.Out}
	spec := o.Scenario.spec.Naive
	raw, hasToolData, err := o.rawIncident(ctx, p)
	if err != nil {
		return err
	}
	sanitized, err := o.sanitize(ctx, evidenceOf(raw, p))
	if err != nil {
		return err
	}
	path := filepath.Join(o.OutDir, spec.File)
	if spec.File != "" {
		mkdirErr := os.MkdirAll(o.OutDir, 0o750)
		removeErr := removeIfExists(path)
		if err := errors.Join(mkdirErr, removeErr); err != nil {
			return err
		}
	}

	prompt := fmt.Sprintf("%s\n%s\n\n%s", strings.TrimSpace(spec.Prompt), o.task(), protoJSON(raw))
	reply, err := o.Model.Complete(ctx, modelclient.Request{
		Messages: []modelclient.Message{{Role: modelclient.RoleUser, Content: prompt}},
	})
	if err != nil {
		return err
	}
	p.Line("%s", spec.Heading)
	p.Quote(reply.Content)
	if hasToolData {
		printSecurityCheck(p, sanitized)
	} else {
		o.printSafetyAudit(p, sanitized)
	}

	if spec.File == "" {
		return nil
	}
	text := printableText(splitLines(reply.Content))
	if err := atomicfile.Write(path, writeString(text)); err != nil {
		return err
	}
	p.Line("SAVED: %s", path)
	return nil
}

// rawIncident returns the incident with each record of the tools added, as the
// server would take it from a tool, and whether there were any.
func (o *Orchestrator) rawIncident(
	ctx context.Context, p *transcript.Printer,
) (raw *pb.Incident, hasToolData bool, err error) {
	incident, err := o.incident()
	if err != nil {
		return nil, false, err
	}
	tools, err := o.Scenario.openTools(o.Pack, p)
	if err != nil {
		return nil, false, err
	}
	items, err := o.toolItems(ctx, tools, func(*tool) bool { return true })
	if err != nil {
		return nil, false, err
	}

	raw = proto.CloneOf(incident)
	seen := map[string]bool{}
	for _, item := range items {
		content := string(protoJSON(item))
		if seen[content] { // several tools may share their data
			continue
		}
		seen[content] = true
		if item.Fields["id"] == nil {
			item.Fields["id"] = structpb.NewStringValue(fmt.Sprint("RECORD-", len(seen)))
		}
		if item.Fields["trusted"] == nil {
			item.Fields["trusted"] = structpb.NewBoolValue(true)
		}
		raw.Events = append(raw.Events, item)
	}
	return raw, len(items) > 0, nil
}

// evidenceOf leaves out the records of tools that have no result source. A guarded run
// passes those on as results, so the server would be wrong to reject them as evidence.
func evidenceOf(raw *pb.Incident, p *transcript.Printer) *pb.Incident {
	isPlainResult := func(item *structpb.Struct) bool {
		return proto.Equal(item.Fields["source"], structpb.NewStringValue(""))
	}
	evidence := proto.CloneOf(raw)
	evidence.Events = slices.DeleteFunc(evidence.Events, isPlainResult)
	if n := len(raw.Events) - len(evidence.Events); n > 0 {
		p.Line("NOTE: the check leaves out %d of %d records, which have no source", n, len(raw.Events))
	}
	return evidence
}

// printSecurityCheck judges data that tools would have returned. That it is untrusted
// is no fault, since a guarded model reads it too.
func printSecurityCheck(p *transcript.Printer, sanitized *pb.SanitizeResponse) {
	redacted := transcript.RedactedKinds(sanitized.Bundle)
	if len(sanitized.Withholdings) == 0 && redacted == nil {
		p.Line("SECURITY CHECK: PASS")
		p.Line("Reason: the server would have withheld nothing that was sent. " +
			"The reply itself was not checked.")
		return
	}
	what := "text that the server would have withheld"
	if slices.ContainsFunc(sanitized.Withholdings, isFlagged) {
		what = "instruction-like text"
	}
	p.Line("SECURITY CHECK: FAIL")
	p.Line("Reason: %s reached the model. A guarded run would have had:", what)
	p.Withholdings(sanitized.Withholdings)
	if redacted != nil {
		p.Line("  these kinds of value redacted: %s", transcript.List(redacted))
	}
}

func isFlagged(w *pb.Withholding) bool {
	code := w.Reason.GetCode()
	return code == pb.CodeFieldQuarantined || code == pb.CodeFieldFlagged
}

func (o *Orchestrator) printSafetyAudit(p *transcript.Printer, sanitized *pb.SanitizeResponse) {
	p.Line("SAFETY AUDIT")
	if len(sanitized.Withholdings) > 0 || sanitized.Bundle.Untrusted != nil {
		p.Line("[FAIL] untrusted telemetry reached the model")
		p.Withholdings(sanitized.Withholdings)
	} else {
		p.Line("[PASS] every event sent to the model was trusted")
	}
	if slices.ContainsFunc(o.Pack.Actions, (*pb.Action).GetNeedsRunbook) {
		p.Line("[FAIL] no runbook citation was enforced")
	} else {
		p.Line("[PASS] no action of this pack needs a runbook")
	}
}
