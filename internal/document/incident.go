package document

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// Incident reads an incident file. An item of evidence that is not an object is wrapped
// in one, so that the server rejects it alone and the rest of the incident is kept. An
// object of another shape altogether, such as a webhook's body, is the incident's payload.
func Incident(file, text string) (*pb.Incident, error) {
	incident := new(pb.Incident)
	asWritten := Message(file, text, incident)
	if asWritten == nil {
		return incident, nil
	}
	object := new(structpb.Struct)
	if err := protojson.Unmarshal([]byte(text), object); err != nil {
		return nil, asWritten
	}
	if !isMeantAsIncident(object) {
		return &pb.Incident{Payload: object}, nil
	}
	wrapped, err := wrapItems(object)
	if err != nil {
		return nil, asWritten
	}
	if err := protojson.Unmarshal(wrapped, incident); err != nil {
		return nil, asWritten // only this one points into the file
	}
	return incident, nil
}

// isMeantAsIncident reports whether an object has any of an incident's keys or, under any
// key, its items. A list called events may well be in a webhook's body, with other items.
func isMeantAsIncident(object *structpb.Struct) bool {
	for key, v := range object.Fields {
		elements := v.GetListValue().GetValues()
		switch strings.ToLower(key) {
		case "incident_id", "incidentid", "module", "payload":
			return true
		case "events":
			if len(elements) == 0 || len(object.Fields) == 1 {
				return true
			}
		}
		if slices.ContainsFunc(elements, isItem) {
			return true
		}
	}
	return false
}

func isItem(v *structpb.Value) bool {
	fields := v.GetStructValue().GetFields()
	return fields["source"].GetStringValue() != "" && (fields["id"] != nil || fields["trusted"] != nil)
}

// wrapItems returns an incident's JSON with each item that is not an object inside one.
func wrapItems(incident *structpb.Struct) ([]byte, error) {
	items := incident.Fields["events"].GetListValue().GetValues()
	for i, item := range items {
		if item.GetStructValue() == nil {
			wrapper := &structpb.Struct{Fields: map[string]*structpb.Value{"value": item}}
			items[i] = structpb.NewStructValue(wrapper)
		}
	}
	return protojson.Marshal(incident)
}
