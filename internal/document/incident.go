package document

import (
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// Incident reads an incident file. An item of evidence that is not an object is wrapped
// in one, so that the server rejects it alone and the rest of the incident is kept.
func Incident(file, text string) (*pb.Incident, error) {
	incident := new(pb.Incident)
	asWritten := Message(file, text, incident)
	if asWritten == nil {
		return incident, nil
	}
	wrapped, err := wrapItems(text)
	if err != nil {
		return nil, asWritten
	}
	if err := protojson.Unmarshal(wrapped, incident); err != nil {
		return nil, asWritten // only this one points into the file
	}
	return incident, nil
}

// wrapItems returns an incident's JSON with each item that is not an object inside one.
func wrapItems(text string) ([]byte, error) {
	var incident structpb.Struct
	if err := protojson.Unmarshal([]byte(text), &incident); err != nil {
		return nil, err
	}
	items := incident.Fields["events"].GetListValue().GetValues()
	for i, item := range items {
		if item.GetStructValue() == nil {
			wrapper := &structpb.Struct{Fields: map[string]*structpb.Value{"value": item}}
			items[i] = structpb.NewStructValue(wrapper)
		}
	}
	return protojson.Marshal(&incident)
}
