package condition

import (
	"maps"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"google.golang.org/protobuf/types/known/structpb"
)

// hiddenKind is that of a map's values if they are free text. Its keys can still be read.
const hiddenKind = "null"

// entries converts a map whose values are of type t. One that cannot be read spoils the map,
// as it does a list.
func (t Type) entries(sent map[string]*structpb.Value) ref.Val {
	values := make(map[string]any, len(sent))
	for key, v := range sent {
		value := ref.Val(types.NullValue)
		if t.Kind != hiddenKind {
			value = t.value(v)
		}
		if types.IsError(value) {
			return value
		}
		values[key] = value
	}
	return sortedMap{
		Mapper: types.NewStringInterfaceMap(types.DefaultTypeAdapter, values),
		keys:   types.NewStringList(types.DefaultTypeAdapter, slices.Sorted(maps.Keys(values))),
	}
}

// A sortedMap gives its keys in one order, so that replay finds what the decision did.
type sortedMap struct {
	traits.Mapper
	keys traits.Lister
}

func (m sortedMap) Iterator() traits.Iterator { return m.keys.Iterator() }
