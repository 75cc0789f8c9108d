// Package principal checks whom a host says that its agent acts for, against what the pack
// declares. It decides nothing: rules do.
package principal

import (
	"fmt"
	"strings"
	"unicode"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// KeyID is the field that every principal may have, whatever its pack declares.
const KeyID = "id"

// ID returns a principal's id, or "" if it has none.
func ID(principal *structpb.Struct) string { return principal.GetFields()[KeyID].GetStringValue() }

// A Fault is why a principal does not fit.
type Fault struct {
	Field   string // such as "principal.regions[2]"
	Message string
}

// Read returns what a run keeps of a principal, which is nil if that is nothing.
//
// A pack that declares a principal refuses a field that it does not know, since a misspelt
// optional one would otherwise pass for absent. With dropOthers it leaves that field out.
func (s *Schema) Read(sent *structpb.Struct, dropOthers bool) (*structpb.Struct, *Fault) {
	if sent == nil && !s.isDeclared {
		return nil, nil
	}
	r := reader{dropOthers: dropOthers || !s.isDeclared}
	kept, fault := r.object("principal", sent, s.fields)
	if fault != nil || len(kept.Fields) == 0 {
		return nil, fault
	}
	if kept.Fields[KeyID] != nil && !isUsableID(ID(kept)) {
		const format = "it must be one line of 1 to %d bytes, with no invisible character"
		return nil, &Fault{"principal." + KeyID, fmt.Sprintf(format, pb.MaxLabelBytes)}
	}
	return kept, nil
}

func isUsableID(id string) bool {
	isHidden := func(r rune) bool { return !unicode.IsGraphic(r) }
	return id != "" && len(id) <= pb.MaxLabelBytes && !strings.ContainsFunc(id, isHidden)
}

type reader struct{ dropOthers bool }

func (r reader) object(
	path string, sent *structpb.Struct, fields packspec.Fields,
) (*structpb.Struct, *Fault) {
	for _, name := range packspec.Names(sent.GetFields()) {
		if _, declared := fields[name]; !declared && !r.dropOthers {
			hint := document.Choices("it declares", packspec.Names(fields))
			return nil, &Fault{path, fmt.Sprintf("the pack does not declare its field %.64q; %s", name, hint)}
		}
	}
	kept := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for _, name := range packspec.Names(fields) {
		v := sent.GetFields()[name]
		if jsonval.IsNull(v) && fields[name].Optional {
			continue
		}
		v, fault := r.value(path+"."+name, v, fields[name])
		if fault != nil {
			return nil, fault
		}
		kept.Fields[name] = v
	}
	return kept, nil
}

func (r reader) value(path string, v *structpb.Value, t packspec.FieldType) (*structpb.Value, *Fault) {
	switch kind := jsonval.Kind(v); {
	case kind == jsonval.Null:
		return nil, &Fault{path, "it is missing; the pack needs it, of type " + t.Kind}
	case kind == jsonval.Object && t.Kind == packspec.Map:
		return r.entries(path, v.GetStructValue(), t.Fields[packspec.MapValues])
	case kind != t.Kind:
		return nil, &Fault{path, "it is of type " + kind + "; send it as type " + t.Kind}
	case !condition.Exact(v.GetNumberValue()):
		return nil, &Fault{path, "a number beyond ±2^53 may have been rounded; declare and send a string"}
	case kind == jsonval.Object:
		object, fault := r.object(path, v.GetStructValue(), t.Fields)
		return structpb.NewStructValue(object), fault
	case kind == jsonval.Array:
		return r.list(path, v.GetListValue().GetValues(), *t.Element)
	}
	return v, nil
}

func (r reader) entries(path string, sent *structpb.Struct, t packspec.FieldType) (*structpb.Value, *Fault) {
	kept := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for _, key := range packspec.Names(sent.GetFields()) {
		v, fault := structpb.NewNullValue(), (*Fault)(nil)
		if !t.Optional || !jsonval.IsNull(sent.Fields[key]) {
			v, fault = r.value(fmt.Sprintf("%s[%.64q]", path, key), sent.Fields[key], t)
		}
		if fault != nil {
			return nil, fault
		}
		kept.Fields[key] = v
	}
	return structpb.NewStructValue(kept), nil
}

func (r reader) list(path string, sent []*structpb.Value, t packspec.FieldType) (*structpb.Value, *Fault) {
	kept := new(structpb.ListValue)
	for i, element := range sent {
		element, fault := r.value(fmt.Sprintf("%s[%d]", path, i), element, t)
		if fault != nil {
			return nil, fault
		}
		kept.Values = append(kept.Values, element)
	}
	return structpb.NewListValue(kept), nil
}
