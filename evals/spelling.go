package evals

import (
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
)

// asWritten returns a value with its numbers and booleans as text. A data set then reads each
// by its declared type, as from a file, and the account 0012 does not become 12.
func asWritten(n *document.Node) *structpb.Value {
	switch v := n.Value.(type) {
	case string:
		return structpb.NewStringValue(v)
	case float64, bool:
		return structpb.NewStringValue(n.Spelling)
	case []any:
		list := new(structpb.ListValue)
		for i := range v {
			list.Values = append(list.Values, asWritten(n.Get(i)))
		}
		return structpb.NewListValue(list)
	case map[string]any:
		fields := map[string]*structpb.Value{}
		for key := range v {
			fields[key] = asWritten(n.Get(key))
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields})
	}
	return structpb.NewNullValue()
}

// locate tells a world where it is written, and takes its data from there.
func (w *world) locate(n *document.Node) {
	w.node = n
	for name := range w.Data {
		w.Data[name] = asWritten(n.Get("data", name))
	}
}
