package footprint

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// OfWire returns the estimate for a message in protobuf's wire encoding. It stops
// counting once it is past Limit.
func OfWire(wire []byte, message protoreflect.MessageDescriptor) int {
	var w wireEstimate
	w.addFields(wire, message, 1)
	// A level of JSON is two messages: a Value, and its list or object.
	return w.bytes + w.deepest*levelBytes/2
}

type wireEstimate struct{ bytes, deepest int }

// addFields stops at a malformed field, as a decoder does.
func (w *wireEstimate) addFields(wire []byte, message protoreflect.MessageDescriptor, depth int) {
	w.deepest = max(w.deepest, depth)
	fields := message.Fields()
	for len(wire) > 0 && w.deepest <= maxDepth && w.bytes <= Limit {
		number, kind, size := protowire.ConsumeField(wire)
		if size < 0 {
			return
		}
		if field := fields.ByNumber(number); field != nil && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(wire)
			content, _ := protowire.ConsumeBytes(wire[tag:])
			w.addField(content, field, depth)
		}
		wire = wire[size:]
	}
}

func (w *wireEstimate) addField(content []byte, field protoreflect.FieldDescriptor, depth int) {
	if field.IsMap() {
		w.bytes += keyBytes + valueBytes
		w.addFields(content, field.Message(), depth)
		return
	}
	if field.IsList() {
		w.bytes += valueBytes
	}
	message := field.Message()
	if message == nil {
		return
	}
	switch message.FullName() {
	case "google.protobuf.Value": // counted by the list or the map that holds it
	case "google.protobuf.ListValue":
		w.bytes += listBytes
	default:
		w.bytes += objectBytes
		if len(content) > 0 {
			w.bytes += slotsBytes
		}
	}
	w.addFields(content, message, depth+1)
}
