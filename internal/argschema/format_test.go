package argschema

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func fits(format string, v any) bool {
	s := compile(fmt.Sprintf(`{"properties": {"v": {"format": %q}}}`, format))
	return must(s.Check(object{"v": v})) == nil
}

func TestAFormatWithAnExampleIsChecked(t *testing.T) {
	for name, f := range formats {
		if !fits(name, f.example) || !fits(name, nil) {
			t.Errorf("%s refuses %q or null", name, f.example)
		}
		if got, want := fits(name, "(\\ %zz"), f.example == ""; got != want {
			t.Errorf("%s: rubbish fits: %v", name, got)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range []struct {
		format    string
		good, bad any
	}{
		{"int32", -2147483648.0, 2147483648.0},
		{"int64", 1e15, 1.5},
		{"int64", "9223372036854775807", "9223372036854775808"},
		{"uint8", 255.0, -1.0},
		{"double", 0.5, "half"},
		{"byte", "-_8", "a"},
		{"uuid4", exampleUUID, "00000000-0000-1000-8000-000000000000"},
		{"url", "https://example.com/a", "/a"},
		{"idn-hostname", "bücher.example", "bü cher.example"},
		{"idn-email", "a@b.com", "a@b.com\uff20evil.test"},
		{"idn-email", "zoë@bücher.example", "zoë\u202e@example.com"},
	} {
		if !fits(c.format, c.good) || fits(c.format, c.bad) {
			t.Errorf("%s does not tell %v from %v", c.format, c.good, c.bad)
		}
	}
}

func TestAnUnknownFormatIsFoundAndStopsACheck(t *testing.T) {
	const f = `{"format": "e-mail"}`
	for schema, path := range map[string]string{
		`"properties": {"v": F}`:                               "properties v",
		`"properties": {"v": {"not": F}}`:                      "properties v not",
		`"properties": {"v": {"if": F, "then": true}}`:         "properties v if",
		`"properties": {"v": {"oneOf": [true, F]}}`:            "properties v oneOf 1",
		`"propertyNames": F`:                                   "propertyNames",
		`"patternProperties": {"v|~/ %": F}`:                   "patternProperties v|~/ %",
		`"properties": {"v": {"$ref": "#/x-a/0"}}, "x-a": [F]`: "x-a 0",
	} {
		s := compile("{" + strings.ReplaceAll(schema, "F", f) + "}")
		want := fmt.Sprintf("[{e-mail [%s]}]", path)
		if diff := cmp.Diff(want, fmt.Sprint(s.UnknownFormats())); diff != "" {
			t.Error(diff)
		}
		_, err := s.Check(object{"v": "nobody"})
		if _, unknown := errors.AsType[*UnknownFormatError](err); !unknown {
			t.Errorf("%s: %v", schema, err)
		}
	}
	const unused = `{"$defs": {"unused": F}, "default": F, "properties": {"format": {"const": F}}}`
	s := compile(strings.ReplaceAll(unused, "F", f))
	if got := fmt.Sprint(s.UnknownFormats()); got != "[{e-mail [$defs unused]}]" {
		t.Error(got)
	}
}

func TestNearest(t *testing.T) {
	for name, want := range map[string]string{
		"e-mail":   "email",
		"DateTime": "date-time",
		"ip-v4":    "ipv4",
	} {
		if got := (UnknownFormat{Name: name}).Nearest(); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestThePythonDrafterKnowsTheSameFormats(t *testing.T) {
	source := must(os.ReadFile("../../clients/python/src/interlock/_draft.py"))
	match := regexp.MustCompile(`_FORMATS = """([^"]*)`).FindSubmatch(source)
	listed := strings.Fields(string(match[1]))
	if diff := cmp.Diff(slices.Sorted(maps.Keys(formats)), listed); diff != "" {
		t.Error(diff)
	}
}
