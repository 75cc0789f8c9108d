package policy

import pb "example.com/interlock/proto/interlock/v1"

// unpack returns an incident with the events of its payload among its own.
func (p *Pack) unpack(incident *pb.Incident) (*pb.Incident, error) {
	if incident.GetPayload() == nil {
		return incident, nil
	}
	return nil, invalid("incident.payload", "no source of the pack says where its events are in one")
}
