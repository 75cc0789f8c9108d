package safetext

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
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

var errNotJSON = errors.New("it holds text that is not UTF-8, or a value that JSON cannot hold")

type encoder struct {
	out []byte
	err error
}

// comma writes one, unless an object or a list has just begun.
func (e *encoder) comma() {
	if last := e.out[len(e.out)-1]; last != '{' && last != '[' {
		e.out = append(e.out, ',')
	}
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
	members := layoutOf(m)
	fields := reflect.ValueOf(m).Elem()
	if members == nil || !fields.IsValid() {
		data, err := compact(protojson.MarshalOptions{UseProtoNames: true}, m)
		e.out = append(e.out, data...)
		e.err = errors.Join(e.err, err)
		return
	}
	e.out = append(e.out, '{')
	for _, member := range members {
		if v := fields.Field(member.index); populated(v) {
			e.comma()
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
		e.enumOrInt(v)
	case reflect.Slice:
		e.repeatedField(v)
	case reflect.Map:
		e.mapField(v)
	case reflect.Pointer:
		if m, ok := v.Interface().(proto.Message); ok {
			e.message(m)
		} else { // an optional field
			e.field(v.Elem())
		}
	}
}

// enumOrInt writes the name of an enum's value if it has one, and otherwise the number.
func (e *encoder) enumOrInt(v reflect.Value) {
	if enum, ok := v.Interface().(protoreflect.Enum); ok {
		if known := enum.Descriptor().Values().ByNumber(enum.Number()); known != nil {
			e.text(string(known.Name()))
			return
		}
	}
	e.out = strconv.AppendInt(e.out, v.Int(), 10)
}

func (e *encoder) repeatedField(v reflect.Value) {
	e.out = append(e.out, '[')
	for i := range v.Len() {
		e.comma()
		e.field(v.Index(i))
	}
	e.out = append(e.out, ']')
}

func (e *encoder) mapField(v reflect.Value) {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.Uint(), b.Uint()) })
	e.out = append(e.out, '{')
	for _, key := range keys {
		e.comma()
		e.out = fmt.Appendf(e.out, `"%d":`, key.Uint())
		e.field(v.MapIndex(key))
	}
	e.out = append(e.out, '}')
}

func (e *encoder) object(s *structpb.Struct) {
	keys := make([]string, 0, 16)
	for key := range s.GetFields() {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	e.out = append(e.out, '{')
	for _, key := range keys {
		e.comma()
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
			e.comma()
			e.value(item)
		}
		e.out = append(e.out, ']')
	default:
		e.err = errNotJSON
	}
}

func (e *encoder) number(n float64) {
	size := math.Abs(n)
	if size == 0 || 1e-6 <= size && size < 1e21 { // it needs no exponent
		e.out = strconv.AppendFloat(e.out, n, 'f', -1, 64)
		return
	}
	data, err := json.Marshal(n)
	if err != nil {
		e.err = errNotJSON
		return
	}
	e.out = append(e.out, data...)
}

// The characters that JSON escapes with a backslash and one more, and that one for each.
const (
	shortEscaped = "\"\\\b\f\n\r\t"
	shortEscapes = `"\bfnrt`
)

func (e *encoder) text(s string) {
	out := append(e.out, '"')
	for {
		plain := 0
		for plain < len(s) && isPlain(s[plain]) {
			plain++
		}
		out = append(out, s[:plain]...)
		s = s[plain:]
		if s == "" {
			break
		}
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			e.err = errNotJSON
		}
		if i := strings.IndexRune(shortEscaped, r); i >= 0 {
			out = append(out, '\\', shortEscapes[i])
		} else {
			out = appendVisible(out, r)
		}
		s = s[size:]
	}
	e.out = append(out, '"')
}

// isPlain reports whether c is printable ASCII that needs no escape.
func isPlain(c byte) bool { return ' ' <= c && c <= '~' && c != '"' && c != '\\' }
