package policy

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/echo"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// unpack returns an incident with the events of its payload among its own. An id or a
// module that it has already stands.
func (p *Pack) unpack(incident *pb.Incident) (*pb.Incident, error) {
	const field = "incident.payload"
	if incident.GetPayload() == nil {
		return incident, nil
	}
	payload, err := p.readPayload(field, incident.Payload)
	if err != nil {
		return nil, err
	}
	module, isName := nameOf(payload.Module)
	if !isName && incident.Module == "" {
		const format = "where source %s expects the module, it has a value of type %s"
		return nil, invalid(field, fmt.Sprintf(format, payload.Source.Name, jsonval.Kind(payload.Module)))
	}
	return &pb.Incident{
		IncidentId: cmp.Or(incident.IncidentId, p.incidentIDOf(payload)),
		Module:     cmp.Or(incident.Module, module),
		Events:     slices.Concat(incident.Events, payload.Items),
	}, nil
}

// readPayload reads the document in a field of a request.
func (p *Pack) readPayload(field string, doc *structpb.Struct) (evidence.Payload, error) {
	payload, err := p.catalog.ReadPayload(doc)
	if _, isLimit := errors.AsType[*evidence.LimitError](err); err != nil && !isLimit {
		return payload, invalid(field, err.Error())
	}
	return payload, inField(field, err)
}

// incidentIDOf returns a payload's id or, if a model may not be shown that, its digest. The
// id decides nothing, so no id keeps an incident from starting.
func (p *Pack) incidentIDOf(payload evidence.Payload) string {
	id, _ := nameOf(payload.IncidentID)
	if id == "" || payload.Source.IsAlwaysTrusted() && p.checkName("", id) == nil {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	id = fmt.Sprintf("sha256:%x", sum[:16])
	if p.catalog.Flags(id) { // a pattern may match its digits
		return ""
	}
	return id
}

// nameOf returns a string or a number as text, and nothing for null.
func nameOf(v *structpb.Value) (_ string, ok bool) {
	switch jsonval.Kind(v) {
	case jsonval.String, jsonval.Null:
		return v.GetStringValue(), true
	case jsonval.Number:
		return echo.Figure(v.GetNumberValue()), true
	}
	return "", false
}
