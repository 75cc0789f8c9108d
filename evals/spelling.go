package evals

import (
	"sync"

	"github.com/goccy/go-yaml/lexer"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
)

// spellings returns the text of the token at each position of a file.
type spellings func() map[document.Position]string

// spellingsOf reads the file again only if a case has data.
func spellingsOf(file, text string) spellings {
	return sync.OnceValue(func() map[document.Position]string {
		all := map[document.Position]string{}
		for _, t := range lexer.Tokenize(text) {
			all[document.Position{File: file, Line: t.Position.Line, Column: t.Position.Column}] = t.Value
		}
		return all
	})
}

// asWritten returns a value with its numbers and booleans as text. A data set then reads each
// by its declared type, as from a file, and the account 0012 does not become 12.
func (s spellings) asWritten(n *document.Node) *structpb.Value {
	switch v := n.Value.(type) {
	case string:
		return structpb.NewStringValue(v)
	case float64, bool:
		return structpb.NewStringValue(s()[n.At])
	case []any:
		list := new(structpb.ListValue)
		for i := range v {
			list.Values = append(list.Values, s.asWritten(n.Get(i)))
		}
		return structpb.NewListValue(list)
	case map[string]any:
		fields := map[string]*structpb.Value{}
		for key := range v {
			fields[key] = s.asWritten(n.Get(key))
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields})
	}
	return structpb.NewNullValue()
}

// locate tells a world where it is written, and takes its data from there.
func (w *world) locate(n *document.Node, s spellings) {
	w.node = n
	for name := range w.Data {
		w.Data[name] = s.asWritten(n.Get("data", name))
	}
}
