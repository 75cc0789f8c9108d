package packspec

import (
	"iter"
	"reflect"
	"strings"

	"example.com/interlock/internal/document"
)

// Written is where a part of a policy stands in its file. A path is keys and list
// indexes, from that part. One that leaves the file gives the last place reached, so
// that a fault about a missing key still points nearby.
type Written struct{ node *document.Node }

// Node returns what is written at the end of a path.
func (w Written) Node(path ...any) *document.Node {
	if w.node == nil { // the part was made by a program
		return new(document.Node)
	}
	return w.node.Get(path...)
}

// At returns the position of a value.
func (w Written) At(path ...any) document.Position { return w.Node(path...).At }

// KeyAt returns the position of a value's key.
func (w Written) KeyAt(path ...any) document.Position { return w.Node(path...).Key }

// Has reports whether the file gives a key a value, even an empty one.
func (w Written) Has(key string) bool { return w.Node(key).Value != nil }

func (w *Written) setNode(n *document.Node) { w.node = n }

type part interface{ setNode(*document.Node) }

var partType = reflect.TypeFor[part]()

// locate tells v, and each part inside it, where it is written.
func locate(v reflect.Value, n *document.Node) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			locate(v.Elem(), n)
		}
	case reflect.Slice:
		for i := range v.Len() {
			locate(v.Index(i), n.Get(i))
		}
	case reflect.Map:
		if v.Type().Elem().Implements(partType) {
			locateNamed(v, n)
		}
	case reflect.Struct:
		if p, ok := v.Addr().Interface().(part); ok {
			p.setNode(n)
			for key, index := range keysOf(v.Type()) {
				locate(v.Field(index), n.Get(key))
			}
		}
	}
}

// locateNamed is locate for a mapping of parts. A name with no value is a fault that
// the schema reports. It gets an empty part, so that the search for faults can go on.
func locateNamed(parts reflect.Value, n *document.Node) {
	for _, name := range parts.MapKeys() {
		if parts.MapIndex(name).IsNil() {
			parts.SetMapIndex(name, reflect.New(parts.Type().Elem().Elem()))
		}
		locate(parts.MapIndex(name), n.Get(name.String()))
	}
}

// keysOf yields the keys of a type of the model in order, each with its field's index.
func keysOf(t reflect.Type) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for i := range t.NumField() {
			key, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ",")
			if key != "" && !yield(key, i) {
				return
			}
		}
	}
}

// Keys returns the keys that a type of the model has, in order.
func Keys[T any]() []string {
	var keys []string
	for key := range keysOf(reflect.TypeFor[T]()) {
		keys = append(keys, key)
	}
	return keys
}
