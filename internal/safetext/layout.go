package safetext

import (
	"reflect"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
)

// A member is a field of a generated message, and its place in the Go struct, which
// is several times quicker to read than through protoreflect.
type member struct {
	key   string // quoted, and with its colon
	index int
}

// layouts has the members of each type of message, or nil for one that is left to
// protojson.
var layouts sync.Map

func layoutOf(m proto.Message) []member {
	t := reflect.TypeOf(m)
	if known, ok := layouts.Load(t); ok {
		return known.([]member)
	}
	members := findMembers(m)
	layouts.Store(t, members)
	return members
}

// findMembers returns nil for a message with a field that the encoder cannot write, and
// for a well-known type, which has a JSON form of its own.
func findMembers(m proto.Message) []member {
	descriptor := m.ProtoReflect().Descriptor()
	if descriptor.ParentFile().Package() == "google.protobuf" {
		return nil
	}
	t := reflect.TypeOf(m).Elem()
	var members []member
	for i := range t.NumField() {
		field := t.Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && writable(field.Type) {
			members = append(members, member{key: strconv.Quote(name) + ":", index: i})
		}
	}
	if len(members) != descriptor.Fields().Len() {
		return nil
	}
	return members
}

func writable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		return writable(t.Elem())
	case reflect.Map:
		return t.Key().Kind() == reflect.Uint32 && writable(t.Elem())
	case reflect.Struct, reflect.String, reflect.Bool,
		reflect.Uint32, reflect.Int32, reflect.Float64:
		return true
	}
	return false
}
