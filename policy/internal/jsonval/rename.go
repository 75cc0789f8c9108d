package jsonval

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"
)

// WithKeys returns an object's entries with new keys for some. Keys that would be the same are
// numbered, so that each keeps its value.
func WithKeys(entries map[string]*structpb.Value, renamed map[string]string) map[string]*structpb.Value {
	moved := maps.Clone(entries)
	for old := range renamed {
		delete(moved, old)
	}
	uses := map[string]int{}
	for _, old := range slices.Sorted(maps.Keys(renamed)) {
		name := renamed[old]
		key := name
		for moved[key] != nil {
			uses[name]++
			key = Numbered(name, uses[name]+1)
		}
		moved[key] = entries[old]
	}
	return moved
}

// Numbered is the key of the nth entry that would have a name.
func Numbered(name string, n int) string { return fmt.Sprintf("%s (%d)", name, n) }
