package dataset_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/interlock/internal/dataset"
)

// frozen is in ledgers. A change to it needs a new version in its header.
const frozen = `interlock-data 1 {"home?":{"floor":"number?","zip":"string"},` +
	`"most":"number","note":"string?","ok":"boolean","tags":["string"]}` + "\n" +
	"007\t{\"floor\":2,\"zip\":\"01\"}\t0.0000001\t" +
	"\"<é> \\\"\\\\\\u0009\\u000a.\"\ttrue\t[\"b\",\"a\"]\n" +
	"Zoë\t\t-1000000000000000\t\tfalse\t[]\n"

func TestTextIsFrozen(t *testing.T) {
	set := mustLoad(t, "f.json", `{"fields": {"tags": ["string"], "ok": "boolean", "note": "string?",
		"most": "number", "home?": {"zip": "string", "floor": "number?"}}}`, `{
		"Zoë": {"most": -1e15, "ok": false, "tags": [], "other": 1},
		"007": {"most": 1e-7, "ok": true, "tags": ["b", "a"], "note": "<\u00e9> \"\\\t\n.",
			"home": {"zip": "01", "floor": 2.0}}}`)
	if diff := cmp.Diff(frozen, set.Text()); diff != "" {
		t.Error(diff)
	}
	if want := fmt.Sprintf("%x", sha256.Sum256([]byte(frozen))); set.Digest() != want {
		t.Errorf("got %s, want %s", set.Digest(), want)
	}
	if got := mustLoad(t, "f.csv", "column", "account\nb\na").Text(); got != "interlock-data 1 {}\na\nb\n" {
		t.Errorf("a set: got %q", got)
	}
}

func TestRow(t *testing.T) {
	set, err := dataset.Decode(frozen)
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]map[string]any{
		"007": {
			"home": map[string]any{"floor": 2.0, "zip": "01"},
			"most": 1e-7,
			"note": "<é> \"\\\t\n.",
			"ok":   true,
			"tags": []any{"b", "a"},
		},
		"Zoë": {"most": -1e15, "ok": false, "tags": []any{}},
	} {
		if diff := cmp.Diff(want, set.Row(key).AsMap()); diff != "" {
			t.Errorf("%s: %s", key, diff)
		}
	}
	for _, key := range []string{"", "7", "00", "007\t", " 007", "zoë", "interlock-data"} {
		if set.Has(key) || set.Row(key) != nil {
			t.Errorf("%q is found", key)
		}
	}
}

func TestEveryKeyIsFound(t *testing.T) {
	for _, n := range []int{0, 1, 2, 3, 4, 5000} {
		set := mustLoad(t, "f.txt", "set", generate("f.txt", n))
		for i := range 2*n + 1 {
			if set.Has(account(i)) != (i < n) {
				t.Fatalf("among %d, key %d: got %v", n, i, i >= n)
			}
		}
		if set.Len() != n || n > 0 && len(set.Row(account(0)).Fields) != 0 {
			t.Errorf("among %d: %d keys, and the row %v", n, set.Len(), set.Row(account(0)))
		}
	}
}

var damaged = []string{
	"", "a\n", "interlock-data 2 {}\n", "interlock-data 1 {}", "interlock-data 1 { }\n",
	"interlock-data 1 null\n", "interlock-data 1 {\"n\":\"text\"}\n", "interlock-data 1 {\"n\":[]}\n",
	"interlock-data 1 {\"n\":[null]}\n", "interlock-data 1 {}\na", "interlock-data 1 {}\n\n",
	"interlock-data 1 {}\nb\na\n", "interlock-data 1 {}\na\na\n", "interlock-data 1 {}\na\t1\n",
	"interlock-data 1 {}\na\r\n", "interlock-data 1 {}\n\xff\n",
	strings.Replace(frozen, "true", "TRUE", 1), strings.Replace(frozen, "true", `"true"`, 1),
	strings.Replace(frozen, "0.0000001", "1e-7", 1), strings.Replace(frozen, "\t[]", "", 1),
	strings.Replace(frozen, "[]", "[", 1), strings.Replace(frozen, `"01"`, "1", 1),
}

func TestDecodeRefusesOtherText(t *testing.T) {
	for _, text := range damaged {
		if _, err := dataset.Decode(text); err == nil {
			t.Errorf("%q is decoded", text)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, text := range append(damaged, frozen) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if set, err := dataset.Decode(text); err == nil {
			checkRoundTrip(t, set)
		}
	})
}

func TestServes(t *testing.T) {
	set, err := dataset.Decode(frozen)
	if err != nil {
		t.Fatal(err)
	}
	for fields, want := range map[string]bool{
		`{}`:                                    true,
		`{"most": "number", "note": "string?"}`: true,
		`{"most": "number?"}`:                   true,
		`{"tags": ["string"]}`:                  true,
		`{"home?": {"zip": "string"}}`:          true,
		`{"note": "string"}`:                    false,
		`{"most": "string"}`:                    false,
		`{"least": "number?"}`:                  false,
		`{"tags": ["number"]}`:                  false,
		`{"home": {"zip": "string"}}`:           false,
		`{"home?": {"floor": "number"}}`:        false,
	} {
		if got := dataset.Serves(set, specOf(t, "f.json", `{"fields": `+fields+`}`)); got != want {
			t.Errorf("%s: got %v", fields, got)
		}
	}
}

func TestCheckSpec(t *testing.T) {
	for _, c := range []struct{ file, declaration, want string }{
		{"lists/A.CSV", "table", ""},
		{"./a.yml", "nested", ""},
		{"a.xlsx", "set", "save the sheet as CSV"},
		{"a", "set", "must end in one of .csv, .json, .tsv, .txt, .yaml, .yml"},
		{"a/../../a.txt", "set", "not a file inside"},
		{"/a.txt", "set", "not a file inside"},
		{`..\a.txt`, "set", "not a file inside"},
		{"a.txt", "table", "has no fields"},
		{"a.txt", "column", "has no key column"},
		{"a.csv", `{"fields": {"n": "number"}}`, "needs a key"},
		{"a.tsv", `{"key": "k", "fields": {"n": ["number"]}}`, "a cell cannot hold"},
		{"a.json", `{"fields": {"n": [{"m": "secret?"}]}}`, `cannot have the type "secret"`},
		{"a.json", `{"key": "n", "fields": {"n": "number"}}`, "always text"},
	} {
		got := dataset.CheckSpec(specOf(t, c.file, c.declaration)).Error()
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s as %s: got %q, want %q", c.file, c.declaration, got, c.want)
		}
	}
}
