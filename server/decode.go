package server

import (
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// decode is proto.Unmarshal with a short cut. Protobuf builds each Struct by
// reflection, which would be the largest single cost of a one-call decision.
func decode(wire []byte, m proto.Message) error {
	if req, ok := m.(*pb.AuthorizeRequest); ok {
		if incident, start, end := flatIncident(wire); incident != nil {
			req.Incident = incident
			merge := proto.UnmarshalOptions{Merge: true}
			if err := merge.Unmarshal(wire[:start], req); err != nil {
				return err
			}
			return merge.Unmarshal(wire[end:], req)
		}
	}
	return proto.Unmarshal(wire, m)
}

// flatIncident returns the first incident of an AuthorizeRequest and where it lies
// in wire, or nil if the short cut does not apply.
func flatIncident(wire []byte) (incident *pb.Incident, start, end int) {
	const incidentField = 3
	for r := (reader{wire: wire}); r.more(); {
		start = r.at
		number, content := r.field()
		if number == incidentField && content.wire != nil {
			return content.incident(), start, r.at
		}
	}
	return nil, 0, 0
}

// A reader goes through the fields of an encoded message.
type reader struct {
	wire []byte
	text string // if it is set, a copy of wire for strings to share
	at   int
	bad  bool
}

func (r *reader) more() bool { return !r.bad && r.at < len(r.wire) }

// field returns the next field's number and, if it holds bytes, a reader of those.
func (r *reader) field() (protowire.Number, reader) {
	number, kind, tag := protowire.ConsumeTag(r.wire[r.at:])
	size := protowire.ConsumeFieldValue(number, kind, r.wire[r.at+max(tag, 0):])
	if r.bad = tag < 0 || size < 0; r.bad {
		return 0, reader{}
	}
	from := r.at + tag
	if r.at = from + size; kind != protowire.BytesType {
		return number, reader{}
	}
	_, length := protowire.ConsumeVarint(r.wire[from:])
	content := reader{wire: r.wire[from+length : r.at]}
	if r.text != "" {
		content.text = r.text[from+length : r.at]
	}
	return number, content
}

// incident reads one whose events are flat, as encoders write it. For any other it
// returns nil.
func (r reader) incident() *pb.Incident {
	incident := new(pb.Incident)
	for r.text = string(r.wire); r.more(); {
		switch number, content := r.field(); {
		case content.wire == nil:
			return nil
		case number == 1 && utf8.ValidString(content.text):
			incident.IncidentId = content.text
		case number == 2 && utf8.ValidString(content.text):
			incident.Module = content.text
		case number == 3:
			event := content.event()
			if event == nil {
				return nil
			}
			incident.Events = append(incident.Events, event)
		default:
			return nil
		}
	}
	return incident
}

func (r reader) event() *structpb.Struct {
	fields := map[string]*structpb.Value{}
	for r.more() {
		number, entry := r.field()
		first, key := entry.field()
		second, value := entry.field()
		if number != 1 || first != 1 || second != 2 || key.wire == nil || entry.more() || !utf8.ValidString(key.text) {
			return nil
		}
		v := value.scalar()
		if v == nil {
			return nil
		}
		fields[key.text] = v
	}
	return &structpb.Struct{Fields: fields}
}

func (r reader) scalar() *structpb.Value {
	const number, boolean = 2<<3 | byte(protowire.Fixed64Type), 4<<3 | byte(protowire.VarintType)
	switch {
	case len(r.wire) == 9 && r.wire[0] == number:
		bits, _ := protowire.ConsumeFixed64(r.wire[1:])
		return structpb.NewNumberValue(math.Float64frombits(bits))
	case len(r.wire) == 2 && r.wire[0] == boolean && r.wire[1] <= 1:
		return structpb.NewBoolValue(r.wire[1] == 1)
	}
	if n, content := r.field(); n == 3 && content.wire != nil && !r.more() && utf8.ValidString(content.text) {
		return structpb.NewStringValue(content.text)
	}
	return nil
}
