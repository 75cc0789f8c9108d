package authzen

import (
	"encoding/json"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
)

// arguments leaves out what the action would refuse and nothing in the pack looks for. What it
// does look for stays, for the server to refuse: left out, it would pass for absent.
func (a action) arguments(sent object) *structpb.Struct {
	return a.keepMembers(sent, a.schema.ofRoot, a.reads)
}

func (a action) keepMembers(sent object, of schemaParts, reads paths) *structpb.Struct {
	kept := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	isClosed := of.isClosed()
	for name, value := range sent {
		inner := reads.under(name)
		switch {
		case !isClosed || a.schema.names(of, name):
			kept.Fields[name] = a.keep(value, a.schema.member(of, name), inner)
		case inner.lookFor(value) && inner.reachValue():
			kept.Fields[name] = valueOf(value)
		case inner.lookFor(value):
			kept.Fields[name] = a.keep(value, schemaParts{certain: []object{noMembers}}, inner)
		}
	}
	return kept
}

func (a action) keep(sent any, of schemaParts, reads paths) *structpb.Value {
	switch sent := sent.(type) {
	case object:
		return structpb.NewStructValue(a.keepMembers(sent, of, reads))
	case []any:
		ofElements, list := a.schema.elements(of), new(structpb.ListValue)
		for _, element := range sent {
			list.Values = append(list.Values, a.keep(element, ofElements, reads))
		}
		return structpb.NewListValue(list)
	case json.Number:
		// A number that may be rounded denies a call. One that nobody asked for must not.
		n, _ := sent.Float64()
		if !condition.Exact(n) && len(of.possible) == 0 && !reads.reachValue() {
			return structpb.NewStringValue(sent.String())
		}
	}
	return valueOf(sent)
}

func valueOf(sent any) *structpb.Value {
	value, _ := structpb.NewValue(sent) // parseBody has refused whatever it would
	return value
}
