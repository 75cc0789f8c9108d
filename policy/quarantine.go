package policy

import (
	"maps"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// flags reports whether the pack's screen takes text for an instruction.
func (p *Pack) flags(text string) bool {
	if p.screen == nil {
		return false
	}
	_, flagged := p.screen.Check(text)
	return flagged
}

// showable returns id if it may be shown even though its event may not.
func (p *Pack) showable(id string) string {
	if !plainID(id) || p.flags(id) {
		return ""
	}
	return id
}

// quarantine returns v with each flagged string or number replaced, and each flagged
// key along with its value. If there is none it returns v itself.
func (p *Pack) quarantine(v *structpb.Value) *structpb.Value {
	if p.screen == nil {
		return v
	}
	c := censor{mark: pb.Quarantined, text: func(text string) string {
		if p.flags(text) {
			return pb.Quarantined
		}
		return text
	}}
	if p.screen.HasPatterns() {
		c.figure = p.screen.CheckFigure
	}
	return c.apply(v)
}

// view returns an admitted event as a model may see it, and a reason for each
// field that differs. If none does it returns the event's content itself.
func (b *batch) view(a arrival) (*structpb.Struct, []*pb.Reason) {
	view := a.content
	var reasons []*pb.Reason
	check := func(name string) {
		if v := b.pack.quarantine(a.content.Fields[name]); v != a.content.Fields[name] {
			if view == a.content {
				view = &structpb.Struct{Fields: maps.Clone(a.content.Fields)}
			}
			view.Fields[name] = v
			reasons = append(reasons, quarantined(name))
		}
	}
	if !b.digests { // which hold nobody's words, though a pattern may match their digits
		check(keyID)
	}
	for _, f := range a.source.fields {
		if f.kind != "secret" {
			check(f.name)
		}
	}
	return view, reasons
}

func quarantined(field string) *pb.Reason {
	return &pb.Reason{
		Code: pb.CodeFieldQuarantined, Field: field,
		Message: field + " held instruction-like text, which was replaced",
		Hint:    "an operator can read the original in the trace",
	}
}
