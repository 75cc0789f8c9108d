package evidence

import (
	"maps"
	"regexp"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/screen"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

func compileScreen(c *compile.Context, spec packspec.Screen) *screen.Screen {
	var patterns []*regexp.Regexp
	for i, text := range spec.Patterns {
		if pattern := c.Pattern(text, spec.At("patterns", i)); pattern != nil {
			patterns = append(patterns, pattern)
		}
	}
	if !spec.IsOn() {
		return nil
	}
	return screen.New(patterns...)
}

// Flags reports whether the pack's screen takes text for an instruction.
func (cat *Catalog) Flags(text string) bool {
	if cat.screen == nil {
		return false
	}
	_, flagged := cat.screen.Check(text)
	return flagged
}

// Showable returns id if it may be shown even though its item may not, and otherwise "".
func (cat *Catalog) Showable(id string) string {
	if !packspec.IsID(id) || cat.Flags(id) {
		return ""
	}
	return id
}

// quarantine returns v with each flagged string or number replaced, and each flagged
// key along with its value. If there is none it returns v itself.
func (cat *Catalog) quarantine(v *structpb.Value) *structpb.Value {
	if cat.screen == nil {
		return v
	}
	return cat.censor.Apply(v)
}

// newCensor returns the censor that quarantines what the screen flags.
func (cat *Catalog) newCensor() jsonval.Censor {
	censor := jsonval.Censor{
		Mark: pb.Quarantined,
		Text: func(text string) string {
			if cat.Flags(text) {
				return pb.Quarantined
			}
			return text
		},
	}
	if cat.screen != nil && cat.screen.HasPatterns() {
		censor.Figure = cat.screen.CheckFigure
	}
	return censor
}

// view returns an admitted item as a model may see it, and a reason for each field that
// differs. If none does it returns the item's content itself.
func (b *batch) view(a arrival) (*structpb.Struct, []*pb.Reason) {
	view := a.content
	var reasons []*pb.Reason
	screenField := func(name string) {
		sent := a.content.Fields[name]
		shown := b.catalog.quarantine(sent)
		if shown == sent {
			return
		}
		if view == a.content {
			view = &structpb.Struct{Fields: maps.Clone(a.content.Fields)}
		}
		view.Fields[name] = shown
		reasons = append(reasons, quarantined(name))
	}
	if !b.digests { // which hold nobody's words, though a pattern may match their digits
		screenField(KeyID)
	}
	for _, f := range a.source.Fields {
		if !f.IsSecret() {
			screenField(f.Name)
		}
	}
	return view, reasons
}

func quarantined(field string) *pb.Reason {
	return &pb.Reason{
		Code:    pb.CodeFieldQuarantined,
		Field:   field,
		Message: field + " held instruction-like text, which was replaced",
		Hint:    "an operator can read the original in the trace",
	}
}
