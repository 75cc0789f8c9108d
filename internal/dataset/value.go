package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/safetext"
)

type kind uint8

const (
	absent  kind = iota // also null, and an empty cell
	scalar              // text, a number or a boolean: the declared type says which
	rounded             // a number whose digits are no longer known
	list
	object
)

// A place is where a value starts. Content that is given inline has no column, and counts
// its rows as lines.
type place struct{ line, column int32 }

// A value is what a file holds at one place, as it is written there.
type value struct {
	kind     kind
	isQuoted bool
	isFolded bool // YAML has joined several lines into it
	at       place
	text     string
	name     string  // of a member of an object
	items    []value // of a list or an object
}

// A fault is what is wrong with a value.
type fault struct {
	at            place
	message, hint string
}

func (v value) faultf(hint, format string, args ...any) *fault {
	return &fault{v.at, fmt.Sprintf(format, args...), hint}
}

func (f *fault) in(name string) *fault {
	f.message = name + ": " + f.message
	return f
}

// quote shows text in a message.
func quote(text string) string { return strconv.Quote(safetext.Clip(text, 60)) }

func (v value) String() string {
	switch v.kind {
	case absent:
		return "an empty value"
	case list:
		return "a list"
	case object:
		return "an object"
	}
	return quote(v.text)
}

// member returns an object's member, or an absent value at the object's place.
func (v value) member(name string) (value, *fault) {
	i := slices.IndexFunc(v.items, func(m value) bool { return m.name == name })
	if i < 0 {
		return value{at: v.at}, v.checkSpelling(name)
	}
	for _, other := range v.items[i+1:] {
		if other.name == name {
			return other, other.faultf("keep one of them", "%s is given twice", quote(name))
		}
	}
	return v.items[i], nil
}

// checkSpelling keeps a misspelt optional field from passing for an absent one.
func (v value) checkSpelling(name string) *fault {
	for _, m := range v.items {
		if strings.EqualFold(trim(m.name), name) {
			return m.faultf("write it as the pack does", "%s is not %s", quote(m.name), quote(name))
		}
	}
	return nil
}

// proto converts a value of the canonical text.
func (v value) proto() *structpb.Value {
	switch {
	case v.kind == list:
		values := make([]*structpb.Value, len(v.items))
		for i, item := range v.items {
			values[i] = item.proto()
		}
		return structpb.NewListValue(&structpb.ListValue{Values: values})
	case v.kind == object:
		fields := make(map[string]*structpb.Value, len(v.items))
		for _, m := range v.items {
			fields[m.name] = m.proto()
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields})
	case v.isQuoted:
		return structpb.NewStringValue(v.text)
	case v.text == "true" || v.text == "false":
		return structpb.NewBoolValue(v.text == "true")
	}
	n, _ := strconv.ParseFloat(v.text, 64)
	return structpb.NewNumberValue(n)
}

// valueOf converts inline content.
func valueOf(v *structpb.Value, at place) value {
	out := value{kind: scalar, at: at}
	switch v := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		out.text, out.isQuoted = v.StringValue, true
	case *structpb.Value_BoolValue:
		out.text = strconv.FormatBool(v.BoolValue)
	case *structpb.Value_NumberValue:
		out.text = string(appendNumber(nil, v.NumberValue))
		if n := v.NumberValue; !(-maxExact < n && n < maxExact) {
			out.kind = rounded
		}
	case *structpb.Value_ListValue:
		out.kind = list
		for _, item := range v.ListValue.GetValues() {
			out.items = append(out.items, valueOf(item, at))
		}
	case *structpb.Value_StructValue:
		out.kind = object
		fields := v.StructValue.GetFields()
		for _, name := range packspec.Names(fields) {
			m := valueOf(fields[name], at)
			m.name = name
			out.items = append(out.items, m)
		}
	default:
		out.kind = absent
	}
	return out
}
