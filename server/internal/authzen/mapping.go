package authzen

import (
	"fmt"
	"maps"
	"net/url"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	pb "example.com/interlock/proto/interlock/v1"
)

// declarations are what one revision of a pack takes. The standard has a decision point
// ignore what it does not know, where Authorize would refuse it, so that is left out first.
type declarations struct {
	pack       *pb.Pack
	principal  packspec.Fields // with the id
	hasBudgets bool
	listed     map[string]*schema // by the name of an action
	patterns   []*schema          // in the order of the pack's ActionPatterns
}

func readDeclarations(pack Pack) (*declarations, error) {
	spec, err := packspec.FromFiles(pack.Files())
	if err != nil {
		return nil, fmt.Errorf("read pack %s: %w", pack.Info().Name, err)
	}
	d := &declarations{
		pack:       pack.Info(),
		principal:  packspec.Fields{"id": {Kind: packspec.String}},
		hasBudgets: len(spec.Budgets) > 0,
		listed:     map[string]*schema{},
	}
	maps.Copy(d.principal, spec.Principal)
	for _, action := range d.pack.Actions {
		parameters := action.Parameters.AsMap()
		if action.Parameters == nil {
			parameters = object{"additionalProperties": false}
		}
		d.listed[action.Name] = newSchema(parameters)
	}
	for _, pattern := range d.pack.ActionPatterns {
		d.patterns = append(d.patterns, newSchema(pattern.Parameters.AsMap()))
	}
	return d, nil
}

// callFor returns the one-call Authorize that an evaluation stands for.
func (d *declarations) callFor(e *evaluation) *pb.AuthorizeRequest {
	subject := beside(e.subject.properties, object{"id": e.subject.id, "type": e.subject.kind})
	arguments := beside(e.actionProperties, object{
		"resource": object{
			"type":       e.resource.kind,
			"id":         e.resource.id,
			"properties": e.resource.properties,
		},
		"context": e.context,
	})
	proposal := &pb.Proposal{
		Action:    e.action,
		Target:    e.resource.id,
		Arguments: d.schemaOf(e.action).arguments(arguments),
	}
	return &pb.AuthorizeRequest{
		Pack:      d.pack.Name,
		Incident:  &pb.Incident{IncidentId: incidentID(e)},
		Principal: declaredFields(subject, d.principal),
		Input:     &pb.AuthorizeRequest_Proposal{Proposal: proposal},
	}
}

// incidentID puts both types on record, whether or not the pack reads them. An id is
// unique only within its type, so an approval must be held to them.
func incidentID(e *evaluation) string {
	return "authzen:" + url.QueryEscape(e.subject.kind) + ":" + url.QueryEscape(e.resource.kind)
}

// beside returns one object of properties and fixed members. A property that would take
// the place of one of those goes under "properties" instead.
func beside(properties, fixed object) object {
	const aside = "properties"
	all, displaced := maps.Clone(fixed), object{}
	for name, value := range properties {
		if _, taken := fixed[name]; taken || name == aside {
			displaced[name] = value
		} else {
			all[name] = value
		}
	}
	if len(displaced) > 0 {
		all[aside] = displaced
	}
	return all
}

// schemaOf returns what an action takes. One that the pack lacks is recorded with all it has.
func (d *declarations) schemaOf(name string) *schema {
	if listed := d.listed[name]; listed != nil {
		return listed
	}
	for i, pattern := range d.pack.ActionPatterns {
		if packspec.Matches(pattern.Name, name) {
			return d.patterns[i]
		}
	}
	return newSchema(object{})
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

func valueOf(sent any) *structpb.Value {
	value, _ := structpb.NewValue(sent) // parseBody has refused whatever it would
	return value
}
