package evidence

import (
	"maps"
	"regexp"
	"slices"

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

var idField = Field{Name: KeyID, Path: KeyID, Kind: packspec.String}

// view returns an admitted item as a model may see it, and a reason for each field that
// differs. If none does it returns the item's content itself.
func (b *batch) view(a arrival) (*structpb.Struct, []*pb.Reason) {
	view := a.content
	var reasons []*pb.Reason
	var flagged []*Field // since a list has a field many times
	screen := Editor{Value: func(f *Field, sent *structpb.Value, at string) *structpb.Value {
		shown := b.catalog.quarantine(sent)
		if shown != sent && !slices.Contains(flagged, f) {
			flagged = append(flagged, f)
			reasons = append(reasons, quarantined(at))
		}
		return shown
	}}
	screenField := func(f *Field) {
		sent := a.content.Fields[f.Name]
		if sent == nil {
			return
		}
		shown := f.Edit(sent, screen)
		if shown == sent {
			return
		}
		if view == a.content {
			view = &structpb.Struct{Fields: maps.Clone(a.content.Fields)}
		}
		view.Fields[f.Name] = shown
	}
	if !b.digests { // which hold nobody's words, though a pattern may match their digits
		screenField(&idField)
	}
	for i := range a.source.Fields {
		if f := &a.source.Fields[i]; !f.IsSecret() {
			screenField(f)
		}
	}
	return view, reasons
}

// quarantineKey returns the values of a key as the view of an item has them. If that is as
// they are, it returns the key itself.
func (cat *Catalog) quarantineKey(s *Source, key *structpb.Struct) *structpb.Struct {
	if key == nil {
		return nil
	}
	screen := Editor{Value: func(_ *Field, v *structpb.Value, _ string) *structpb.Value {
		return cat.quarantine(v)
	}}
	item := Field{Kind: packspec.Object, members: s.Fields}
	return item.Edit(jsonval.Of(key), screen).GetStructValue()
}

func quarantined(field string) *pb.Reason {
	return &pb.Reason{
		Code:    pb.CodeFieldQuarantined,
		Field:   field,
		Message: field + " held instruction-like text, which was replaced",
		Hint:    "an operator can read the original in the trace",
	}
}
