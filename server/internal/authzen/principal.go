package authzen

import (
	"net/http"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	pb "example.com/interlock/proto/interlock/v1"
)

var errNotTokensSubject = &failure{
	Status:  http.StatusForbidden,
	Code:    pb.CodeRequestInvalid,
	Message: "subject: the token acts for another principal; use a token that has none",
}

// principalFor holds a token that has a principal to it. A subject may leave out what the token says.
func (d *declarations) principalFor(subject entity, ofToken *structpb.Struct) (*structpb.Struct, error) {
	sent := beside(subject.properties, object{"id": subject.id, "type": subject.kind})
	principal := declaredFields(sent, d.principal)
	if ofToken == nil {
		return principal, nil
	}
	own := declaredFields(ofToken.AsMap(), d.principal)
	for name, value := range principal.Fields {
		if !proto.Equal(value, own.Fields[name]) {
			return nil, errNotTokensSubject
		}
	}
	return own, nil
}

// declaredFields returns the members of an object that a principal's fields name. A value of the
// wrong type stays, for the server to refuse.
func declaredFields(sent object, fields packspec.Fields) *structpb.Struct {
	kept := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for name, t := range fields {
		if sent[name] != nil {
			kept.Fields[name] = declaredValue(sent[name], t)
		}
	}
	return kept
}

func declaredValue(sent any, t packspec.FieldType) *structpb.Value {
	members, isObject := sent.(object)
	elements, isList := sent.([]any)
	switch {
	case isObject && t.Kind == packspec.Object:
		return structpb.NewStructValue(declaredFields(members, t.Fields))
	case isObject && t.Kind == packspec.Map:
		entries := &structpb.Struct{Fields: map[string]*structpb.Value{}}
		for key, value := range members {
			entries.Fields[key] = declaredValue(value, t.Fields[packspec.MapValues])
		}
		return structpb.NewStructValue(entries)
	case isList && t.Kind == packspec.List:
		list := new(structpb.ListValue)
		for _, element := range elements {
			list.Values = append(list.Values, declaredValue(element, *t.Element))
		}
		return structpb.NewListValue(list)
	}
	return valueOf(sent)
}
