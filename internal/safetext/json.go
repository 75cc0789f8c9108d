package safetext

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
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
	e.message(m.ProtoReflect())
	return e.out, e.err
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

func (e *encoder) key(name string) {
	e.next()
	e.text(name)
	e.out = append(e.out, ':')
}

func (e *encoder) message(m protoreflect.Message) {
	descriptor := m.Descriptor()
	if descriptor.ParentFile().Package() == "google.protobuf" {
		e.wellKnown(m.Interface())
		return
	}
	e.out = append(e.out, '{')
	for i, fields := 0, descriptor.Fields(); i < fields.Len(); i++ {
		if field := fields.Get(i); m.Has(field) {
			e.key(string(field.Name()))
			e.field(field, m.Get(field))
		}
	}
	e.out = append(e.out, '}')
}

func (e *encoder) wellKnown(m proto.Message) {
	switch m := m.(type) {
	case *structpb.Struct:
		e.object(m)
	case *structpb.Value:
		e.value(m)
	default:
		data, err := compact(protojson.MarshalOptions{}, m)
		e.out, e.err = append(e.out, data...), errors.Join(e.err, err)
	}
}

func (e *encoder) field(field protoreflect.FieldDescriptor, v protoreflect.Value) {
	switch {
	case field.IsList():
		e.out = append(e.out, '[')
		for i, list := 0, v.List(); i < list.Len(); i++ {
			e.next()
			e.single(field, list.Get(i))
		}
		e.out = append(e.out, ']')
	case field.IsMap():
		var keys []protoreflect.MapKey
		for key := range v.Map().Range {
			keys = append(keys, key)
		}
		slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return strings.Compare(a.String(), b.String()) })
		e.out = append(e.out, '{')
		for _, key := range keys {
			e.key(key.String())
			e.single(field.MapValue(), v.Map().Get(key))
		}
		e.out = append(e.out, '}')
	default:
		e.single(field, v)
	}
}

// single writes the kinds of field that the API's events have.
func (e *encoder) single(field protoreflect.FieldDescriptor, v protoreflect.Value) {
	switch field.Kind() {
	case protoreflect.StringKind:
		e.text(v.String())
	case protoreflect.MessageKind:
		e.message(v.Message())
	case protoreflect.BoolKind:
		e.out = strconv.AppendBool(e.out, v.Bool())
	case protoreflect.Uint32Kind:
		e.out = strconv.AppendUint(e.out, v.Uint(), 10)
	case protoreflect.DoubleKind:
		e.number(v.Float())
	case protoreflect.EnumKind:
		if named := field.Enum().Values().ByNumber(v.Enum()); named != nil {
			e.text(string(named.Name()))
		} else {
			e.out = strconv.AppendInt(e.out, int64(v.Enum()), 10)
		}
	default:
		e.err = errors.New("a field of kind " + field.Kind().String() + " cannot be written")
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
		e.key(key)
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
