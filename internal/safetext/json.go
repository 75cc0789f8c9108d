package safetext

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"
)

// JSON returns m as compact JSON with the proto field names. Hidden characters
// are written as escapes, which leaves the value unchanged.
func JSON(m proto.Message) ([]byte, error) { return AppendJSON(nil, m) }

// AppendJSON appends what JSON returns. That is protojson's text without its
// spaces, written directly: every decision pays for it, and protojson would take
// longer than all the rest of one.
func AppendJSON(out []byte, m proto.Message) ([]byte, error) {
	e := encoder{out: out}
	e.message(m)
	return e.out, e.err
}

// Marshal is JSON for any value that encoding/json takes. The spacing that protojson
// varies on purpose does not survive it.
func Marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return Escaped(bytes.TrimSpace(out.Bytes())), err
}

// Indented is JSON for reading: indented, and with empty fields shown.
func Indented(m proto.Message) ([]byte, error) {
	data, err := compact(protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}, m)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = json.Indent(&out, data, "", "  ")
	return out.Bytes(), err
}

func compact(options protojson.MarshalOptions, m proto.Message) ([]byte, error) {
	data, err := options.Marshal(m)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer // protojson varies its spacing on purpose
	err = json.Compact(&out, data)
	return Escaped(out.Bytes()), err
}

// Escaped returns one line of JSON with its hidden characters written as escapes.
func Escaped(line []byte) (out []byte) {
	if !bytes.ContainsFunc(line, Hidden) {
		return line
	}
	for _, r := range string(line) {
		out = appendVisible(out, r)
	}
	return out
}

func appendVisible(out []byte, r rune) []byte {
	if !Hidden(r) {
		return utf8.AppendRune(out, r)
	}
	const hex = "0123456789abcdef"
	for _, unit := range utf16.AppendRune(nil, r) {
		out = append(out, '\\', 'u', hex[unit>>12], hex[unit>>8&15], hex[unit>>4&15], hex[unit&15])
	}
	return out
}

var errNotJSON = errors.New("it holds text that is not UTF-8, or a value that JSON cannot hold")

type encoder struct {
	out []byte
	err error
}

// next starts an item of an object or a list.
func (e *encoder) next() {
	if last := e.out[len(e.out)-1]; last != '{' && last != '[' {
		e.out = append(e.out, ',')
	}
}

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
	var members []member
	for i := range t.Elem().NumField() {
		field := t.Elem().Field(i)
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && writable(field.Type) {
			members = append(members, member{strconv.Quote(name) + ":", i})
		}
	}
	if d := m.ProtoReflect().Descriptor(); len(members) != d.Fields().Len() || d.ParentFile().Package() == "google.protobuf" {
		members = nil
	}
	layouts.Store(t, members)
	return members
}

func writable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		return writable(t.Elem())
	case reflect.Map:
		return t.Key().Kind() == reflect.Uint32 && writable(t.Elem())
	case reflect.Struct, reflect.String, reflect.Bool, reflect.Uint32, reflect.Int32, reflect.Float64:
		return true
	}
	return false
}

func (e *encoder) message(m proto.Message) {
	switch m := m.(type) {
	case *structpb.Struct:
		e.object(m)
		return
	case *structpb.Value:
		e.value(m)
		return
	}
	members, fields := layoutOf(m), reflect.ValueOf(m).Elem()
	if members == nil || !fields.IsValid() {
		data, err := compact(protojson.MarshalOptions{UseProtoNames: true}, m)
		e.out, e.err = append(e.out, data...), errors.Join(e.err, err)
		return
	}
	e.out = append(e.out, '{')
	for _, member := range members {
		if v := fields.Field(member.index); populated(v) {
			e.next()
			e.out = append(e.out, member.key...)
			e.field(v)
		}
	}
	e.out = append(e.out, '}')
}

// populated is protobuf's test of whether a field is set.
func populated(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map:
		return v.Len() > 0
	case reflect.Float64:
		return math.Float64bits(v.Float()) != 0 // -0 is set
	}
	return !v.IsZero()
}

func (e *encoder) field(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		e.text(v.String())
	case reflect.Bool:
		e.out = strconv.AppendBool(e.out, v.Bool())
	case reflect.Uint32:
		e.out = strconv.AppendUint(e.out, v.Uint(), 10)
	case reflect.Float64:
		e.number(v.Float())
	case reflect.Int32:
		if enum, ok := v.Interface().(protoreflect.Enum); ok && enum.Descriptor().Values().ByNumber(enum.Number()) != nil {
			e.text(string(enum.Descriptor().Values().ByNumber(enum.Number()).Name()))
		} else {
			e.out = strconv.AppendInt(e.out, v.Int(), 10)
		}
	case reflect.Slice:
		e.out = append(e.out, '[')
		for i := range v.Len() {
			e.next()
			e.field(v.Index(i))
		}
		e.out = append(e.out, ']')
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.Uint(), b.Uint()) })
		e.out = append(e.out, '{')
		for _, key := range keys {
			e.next()
			e.out = fmt.Appendf(e.out, `"%d":`, key.Uint())
			e.field(v.MapIndex(key))
		}
		e.out = append(e.out, '}')
	case reflect.Pointer:
		if m, ok := v.Interface().(proto.Message); ok {
			e.message(m)
		} else { // an optional field
			e.field(v.Elem())
		}
	}
}

func (e *encoder) object(s *structpb.Struct) {
	keys := make([]string, 0, 16)
	for key := range s.GetFields() {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	e.out = append(e.out, '{')
	for _, key := range keys {
		e.next()
		e.text(key)
		e.out = append(e.out, ':')
		e.value(s.Fields[key])
	}
	e.out = append(e.out, '}')
}

func (e *encoder) value(v *structpb.Value) {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		e.text(kind.StringValue)
	case *structpb.Value_NumberValue:
		e.number(kind.NumberValue)
	case *structpb.Value_BoolValue:
		e.out = strconv.AppendBool(e.out, kind.BoolValue)
	case *structpb.Value_NullValue:
		e.out = append(e.out, "null"...)
	case *structpb.Value_StructValue:
		e.object(kind.StructValue)
	case *structpb.Value_ListValue:
		e.out = append(e.out, '[')
		for _, item := range kind.ListValue.GetValues() {
			e.next()
			e.value(item)
		}
		e.out = append(e.out, ']')
	default:
		e.err = errNotJSON
	}
}

func (e *encoder) number(n float64) {
	if size := math.Abs(n); size == 0 || 1e-6 <= size && size < 1e21 {
		e.out = strconv.AppendFloat(e.out, n, 'f', -1, 64)
	} else if data, err := json.Marshal(n); err == nil {
		e.out = append(e.out, data...)
	} else {
		e.err = errNotJSON
	}
}

func (e *encoder) text(s string) {
	out := append(e.out, '"')
	for {
		plain := 0
		for plain < len(s) && s[plain]-' ' <= '~'-' ' && s[plain] != '"' && s[plain] != '\\' {
			plain++
		}
		if out, s = append(out, s[:plain]...), s[plain:]; s == "" {
			break
		}
		r, size := utf8.DecodeRuneInString(s)
		if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
			out = append(out, '\\', `"\bfnrt`[i])
		} else if out = appendVisible(out, r); r == utf8.RuneError && size == 1 {
			e.err = errNotJSON
		}
		s = s[size:]
	}
	e.out = append(out, '"')
}
