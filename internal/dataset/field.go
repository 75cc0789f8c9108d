package dataset

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/interlock/internal/packspec"
)

// appendValue writes the canonical form of a value of a declared type. It writes nothing
// for an optional one that is absent. Empty text is absent, since a CSV cannot tell them apart.
func appendValue(out []byte, v value, t packspec.FieldType) ([]byte, *fault) {
	switch {
	case v.isEmpty() && t.Optional:
		return out, nil
	case v.isEmpty():
		return out, v.faultf("fill it in, or make the field optional with ?", "there is no value")
	case t.Kind == packspec.List && v.kind == list:
		return appendList(out, v, *t.Element)
	case t.Kind == packspec.Object && v.kind == object:
		return appendObject(out, v, t.Fields)
	case v.kind == rounded && !t.IsNested():
		return out, tooLarge(v)
	case v.kind != scalar || t.IsNested():
		return out, v.faultf("write it as the pack declares it", "%s is not %s", v, kindNames[t.Kind])
	case t.Kind == packspec.Number:
		n, bad := parseNumber(v)
		return appendNumber(out, n), bad
	case t.Kind == packspec.Boolean:
		b, bad := parseBoolean(v)
		return strconv.AppendBool(out, b), bad
	case !utf8.ValidString(v.text):
		return out, v.faultf("write it in UTF-8", "%s is not UTF-8 text", v)
	}
	return appendQuoted(out, trim(v.text)), nil
}

var kindNames = map[string]string{
	packspec.Number:  "a number",
	packspec.String:  "a string",
	packspec.Boolean: "a boolean",
	packspec.List:    "a list",
	packspec.Object:  "an object",
}

func (v value) isEmpty() bool { return v.kind == absent || v.kind == scalar && trim(v.text) == "" }

func appendList(out []byte, v value, element packspec.FieldType) ([]byte, *fault) {
	out = append(out, '[')
	for i, item := range v.items {
		if item.isEmpty() {
			return out, item.faultf("fill it in, or remove it", "item %d is empty", i+1)
		}
		if i > 0 {
			out = append(out, ',')
		}
		var bad *fault
		out, bad = appendValue(out, item, element)
		if bad != nil {
			return out, bad
		}
	}
	return append(out, ']'), nil
}

func appendObject(out []byte, v value, fields packspec.Fields) ([]byte, *fault) {
	out = append(out, '{')
	start := len(out)
	for _, c := range columnsOf(fields) {
		m, bad := v.member(c.name)
		if bad != nil {
			return out, bad
		}
		if m.isEmpty() && c.Optional {
			continue
		}
		if len(out) > start {
			out = append(out, ',')
		}
		out = append(appendQuoted(out, c.name), ':')
		out, bad = appendValue(out, m, c.FieldType)
		if bad != nil {
			return out, bad.in(c.name)
		}
	}
	return append(out, '}'), nil
}

func parseBoolean(v value) (bool, *fault) {
	switch strings.ToLower(trim(v.text)) {
	case "true", "yes", "1":
		return true, nil
	case "false", "no", "0":
		return false, nil
	}
	return false, v.faultf("write true or false", "%s is not a boolean", v)
}
