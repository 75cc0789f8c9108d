package evidence

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/redaction"
	pb "example.com/interlock/proto/interlock/v1"
)

var idField = Field{Name: KeyID, Path: KeyID, Kind: packspec.String}

// show returns the value of a field as a model may see it. An id is shown whole or not at all.
func (cat *Catalog) show(f *Field, sent *structpb.Value, done *screening) *structpb.Value {
	if f == &idField {
		return cat.quarantine(sent, done)
	}
	if cat.redacts {
		sent = redaction.WithoutDigests(sent)
	}
	return cat.screenValue(sent, done)
}

// A screenedField is one in which the screen found something. A list has a field many times.
type screenedField struct {
	field *Field
	at    string // where it first did
	screening
}

// view returns an admitted item as a model may see it, and a reason for each field that the
// screen changed. If nothing differs it returns the item's content itself.
func (b *batch) view(a arrival) (*structpb.Struct, []*pb.Reason) {
	view := a.content
	var screened []screenedField
	screen := Editor{Value: func(f *Field, sent *structpb.Value, at string) *structpb.Value {
		if i := slices.IndexFunc(screened, func(s screenedField) bool { return s.field == f }); i >= 0 {
			return b.catalog.show(f, sent, &screened[i].screening)
		}
		b.screening = screening{}
		shown := b.catalog.show(f, sent, &b.screening)
		if b.screening != (screening{}) {
			screened = append(screened, screenedField{f, at, b.screening})
		}
		return shown
	}}
	screenField := func(f *Field) {
		sent := a.content.Fields[f.Name]
		if sent == nil {
			return
		}
		var shown *structpb.Value
		if b.hidden {
			shown = structpb.NewStringValue(hiddenText)
		} else {
			shown = f.Edit(sent, screen)
		}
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
	var reasons []*pb.Reason
	for _, s := range screened {
		reasons = append(reasons, s.reasons(s.at)...)
	}
	return view, reasons
}

// quarantineKey returns the values of a key as the view of an item has them. If that is as
// they are, it returns the key itself.
func (cat *Catalog) quarantineKey(s *Source, key *structpb.Struct) *structpb.Struct {
	if key == nil {
		return nil
	}
	screen := Editor{Value: func(f *Field, v *structpb.Value, _ string) *structpb.Value {
		return cat.show(f, v, new(screening))
	}}
	item := Field{Kind: packspec.Object, members: s.Fields}
	return item.Edit(jsonval.Of(key), screen).GetStructValue()
}
