package document

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	pb "example.com/interlock/proto/interlock/v1"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

func TestText(t *testing.T) {
	for name, data := range map[string]string{
		"clean":  "é\nb",
		"BOM":    "\xef\xbb\xbfé\r\nb",
		"UTF-16": "\xff\xfe\xe9\x00\r\x00\n\x00b\x00",
	} {
		if got, err := Text("f", strings.NewReader(data)); got != "é\nb" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	_, err := Text("f", strings.NewReader("a\nM\xf3dulo"))
	wantError(t, err, "f:2:2: this is not UTF-8 text")
	_, err = Text("f", strings.NewReader(strings.Repeat(" ", MaxBytes+1)))
	wantError(t, err, "limit of 16 MiB")
}

func TestParse(t *testing.T) {
	want := map[string]any{
		"base": map[string]any{"a": 1000.0, "b": "010"},
		"more": map[string]any{"a": 10.0, "b": "010", "c": []any{true, nil, "no", "x?"}},
	}
	for _, text := range []string{
		"---\nbase: &b {a: 1e3, b: '010'}\nmore:\n  a: 010\n  <<: *b\n  c: [true, ~, no, x?]\n",
		"{\n\t\"base\": {\"a\":1000,\"b\":\"010\"},\n" +
			"\t\"more\": {\n\t\t\"a\": 10,\n" +
			"\t\t\"b\": \"\\u003010\", \"c\": [true,null,\"no\",\"x?\"]}\n}\n",
	} {
		n, err := Parse("f", text)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, n.Value); diff != "" {
			t.Error(diff)
		}
	}
}

func TestParseErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{
		"# nothing\n":               "f:1:1: the file is empty",
		"a: 1\na: 2\n":              "f:2:1: ",
		"a: [1\nb: 2\n":             "hint: check",
		"a: 1\n---\nb: 2\n":         "a second document",
		"a: *b\n":                   `f:1:4: unknown anchor "b"`,
		"a: &a [*a]\n":              "unknown anchor",
		"a: !events.all(e, true)\n": "hint: ",
		"a: .inf\n":                 "not finite",
		bomb:                        "aliases expand",
		strings.Repeat("[", 9999):   "nested more than",
		strings.Repeat("- ", 9999):  "nested more than",
	} {
		_, err := Parse("f", text)
		wantError(t, err, want)
	}
}

func TestAQuestionMarkNeedsNoQuotes(t *testing.T) {
	n, err := Parse("f", "fields: {note: text?, line: number?}\n")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]any{"note": "text?", "line": "number?"}
	if diff := cmp.Diff(want, n.Get("fields").Value); diff != "" {
		t.Error(diff)
	}
}

func TestInline(t *testing.T) {
	got := Inline([]byte(`["\"1e3",1e-7,-2.5e+21,true]`))
	if want := `["\"1e3",1.0e-7,-2.5e+21,true]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWithin(t *testing.T) {
	for text, want := range map[string]string{
		"k: a && bad":                "f:1:9",
		`k: "a \"&\" bad"`:           "f:1:13",
		"k: >-\n  a &&\n     bad\n":  "f:3:6",
		"j: é\nk: |\n  bé &&\n  bad": "f:4:3",
	} {
		n, err := Parse("f", text)
		if err != nil {
			t.Fatal(err)
		}
		before, _, _ := strings.Cut(n.Get("k").Value.(string), "bad")
		if got := n.Get("k").Within(len([]rune(before))).String(); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestDecodeReportsEveryFault(t *testing.T) {
	format := NewFormat(`{
		"additionalProperties": false,
		"required": ["name"],
		"properties": {
			"name": {"description": "a short name"},
			"kept": {},
			"count": {"type": "integer", "description": "how many"}
		}
	}`)
	n, _ := Parse("f", "count: many\nnmae: x\nkept: yes\n")
	var v struct{ Kept string }
	want := `f:1:1: missing key "name"
hint: a short name
f:1:8: count: got string, want integer
hint: how many
f:2:1: unknown key "nmae"
hint: the keys here are count, kept, name`
	err := format.Decode(n, &v).Err()
	if diff := cmp.Diff(want, err.Error()); diff != "" || v.Kept != "yes" {
		t.Error(diff, v)
	}
}

func TestSchemaCannotReadFiles(t *testing.T) {
	schema := map[string]any{"$ref": "file:///" + t.TempDir() + "/schema.json"}
	_, err := CompileSchema(NewSchemaCompiler(), schema)
	wantError(t, err, "no URLLoader")
}

func TestMessage(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                       "f:1:1: the file is empty",
		"{\n \"action\": \"a\",\n}": "f:3:1: invalid character '}'",
		"{\n \"acton\": \"a\"}": "f:2:2: unknown field \"acton\"\n" +
			"hint: the file must hold one JSON object, whose keys are among action,",
	} {
		wantError(t, Message("f", text, new(pb.Proposal)), want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a: &x {b: [1, 2]}\nc:\n  <<: *x\n  d: |\n    text\n")
	f.Add("? [a]\n: - !!str 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		if n, err := Parse("f", text); (n == nil) == (err == nil) {
			t.Errorf("got %v and %v", n, err)
		}
	})
}
