package server

import (
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// The numbers of the fields that the short cut reads, by message.
const (
	requestIncident = 3

	incidentID     = 1
	incidentModule = 2
	incidentItems  = 3

	structEntry = 1
	entryKey    = 1
	entryValue  = 2

	valueNumber = 2
	valueString = 3
	valueBool   = 4
)

// decode is proto.Unmarshal with a short cut. Protobuf builds each Struct by
// reflection, which would be the largest single cost of a one-call decision.
func decode(wire []byte, m proto.Message) error {
	req, ok := m.(*pb.AuthorizeRequest)
	if !ok {
		return proto.Unmarshal(wire, m)
	}
	incident, start, end := flatIncident(wire)
	if incident == nil {
		return proto.Unmarshal(wire, m)
	}
	req.Incident = incident
	merge := proto.UnmarshalOptions{Merge: true}
	if err := merge.Unmarshal(wire[:start], req); err != nil {
		return err
	}
	return merge.Unmarshal(wire[end:], req)
}

// flatIncident returns the first incident of an AuthorizeRequest and where it lies
// in wire, or nil if the short cut does not apply.
func flatIncident(wire []byte) (incident *pb.Incident, start, end int) {
	r := wireReader{wire: wire}
	for r.more() {
		start = r.at
		number, content := r.nextField()
		if number == requestIncident && content.wire != nil {
			return content.incident(), start, r.at
		}
	}
	return nil, 0, 0
}

// A wireReader goes through the fields of an encoded message.
type wireReader struct {
	wire      []byte
	text      string // if it is set, a copy of wire for strings to share
	at        int
	malformed bool
}

func (r *wireReader) more() bool { return !r.malformed && r.at < len(r.wire) }

// isText reports whether the reader's whole content can be a string.
func (r *wireReader) isText() bool { return r.wire != nil && utf8.ValidString(r.text) }

// nextField returns the next field's number and, if it holds bytes, a reader of those.
func (r *wireReader) nextField() (protowire.Number, wireReader) {
	number, kind, tagSize := protowire.ConsumeTag(r.wire[r.at:])
	start := r.at + max(tagSize, 0)
	var content wireReader
	var size int
	if kind == protowire.BytesType {
		content.wire, size = protowire.ConsumeBytes(r.wire[start:])
	} else {
		size = protowire.ConsumeFieldValue(number, kind, r.wire[start:])
	}
	r.malformed = tagSize < 0 || size < 0
	if r.malformed {
		return 0, wireReader{}
	}
	r.at = start + size
	if r.text != "" {
		content.text = r.text[r.at-len(content.wire) : r.at]
	}
	return number, content
}

// incident reads one whose items are flat, as encoders write it. For any other it
// returns nil.
func (r wireReader) incident() *pb.Incident {
	incident := new(pb.Incident)
	r.text = string(r.wire)
	for r.more() {
		number, content := r.nextField()
		switch {
		case number == incidentID && content.isText():
			incident.IncidentId = content.text
		case number == incidentModule && content.isText():
			incident.Module = content.text
		case number == incidentItems && content.wire != nil:
			item := content.flatStruct()
			if item == nil {
				return nil
			}
			incident.Events = append(incident.Events, item)
		default:
			return nil
		}
	}
	return incident
}

func (r wireReader) flatStruct() *structpb.Struct {
	fields := map[string]*structpb.Value{}
	for r.more() {
		number, entry := r.nextField()
		first, key := entry.nextField()
		second, value := entry.nextField()
		isPair := number == structEntry && first == entryKey && second == entryValue && !entry.more()
		if !isPair || !key.isText() {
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

// A valueWith holds a value and its kind in one allocation, where structpb makes two.
type valueWith[Kind any] struct {
	value structpb.Value
	kind  Kind
}

func (r wireReader) scalar() *structpb.Value {
	const (
		numberTag = valueNumber<<3 | byte(protowire.Fixed64Type)
		boolTag   = valueBool<<3 | byte(protowire.VarintType)
	)
	switch {
	case len(r.wire) == 9 && r.wire[0] == numberTag:
		bits, _ := protowire.ConsumeFixed64(r.wire[1:])
		v := new(valueWith[structpb.Value_NumberValue])
		v.kind.NumberValue = math.Float64frombits(bits)
		v.value.Kind = &v.kind
		return &v.value
	case len(r.wire) == 2 && r.wire[0] == boolTag && r.wire[1] <= 1:
		v := new(valueWith[structpb.Value_BoolValue])
		v.kind.BoolValue = r.wire[1] == 1
		v.value.Kind = &v.kind
		return &v.value
	}
	number, content := r.nextField()
	if number == valueString && !r.more() && content.isText() {
		v := new(valueWith[structpb.Value_StringValue])
		v.kind.StringValue = content.text
		v.value.Kind = &v.kind
		return &v.value
	}
	return nil
}
