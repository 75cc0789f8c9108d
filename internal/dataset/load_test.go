package dataset_test

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/dataset"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
)

var (
	//go:embed testdata/read.yaml
	readSamples string
	//go:embed testdata/refused.yaml
	refusedSamples string
)

// declarations are what the samples are read as.
var declarations = map[string]string{
	"set":    `{}`,
	"column": `{"key": "account"}`,
	"table":  `{"key": "role", "fields": {"most": "number"}}`,
	"wide":   `{"key": "role", "fields": {"is_active": "boolean", "cost": "string?"}}`,
	"nested": `{"fields": {"tags": ["string"], "home?": {"zip": "string", "floor": "number?"}}}`,
}

func specOf(t testing.TB, file, declaration string) *packspec.Data {
	t.Helper()
	if named, ok := declarations[declaration]; ok {
		declaration = named
	}
	spec := &packspec.Data{File: file}
	if err := json.Unmarshal([]byte(declaration), spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

func load(t testing.TB, file, declaration, text string) (*dataset.Set, error) {
	t.Helper()
	return dataset.Load(file, strings.NewReader(text), specOf(t, file, declaration))
}

func mustLoad(t testing.TB, file, declaration, text string) *dataset.Set {
	t.Helper()
	set, err := load(t, file, declaration, text)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func rowsOf(set *dataset.Set) string {
	_, rows, _ := strings.Cut(set.Text(), "\n")
	return rows
}

// A sample is a file, and either its canonical rows or the start of its first fault.
type sample struct{ name, file, declaration, text, want string }

func samplesOf(t testing.TB, table string) []sample {
	t.Helper()
	root, err := document.Parse("samples", table)
	if err != nil {
		t.Fatal(err)
	}
	var samples []sample
	for _, item := range root.Value.([]any) {
		row := item.([]any)
		samples = append(samples, sample{
			row[0].(string), "f." + row[1].(string), row[2].(string), row[3].(string), row[4].(string),
		})
	}
	return samples
}

func TestFilesAreRead(t *testing.T) {
	for _, s := range samplesOf(t, readSamples) {
		t.Run(s.file+"/"+s.name, func(t *testing.T) {
			set := mustLoad(t, s.file, s.declaration, s.text)
			if got := rowsOf(set); got != s.want {
				t.Errorf("got %q, want %q", got, s.want)
			}
			checkRoundTrip(t, set)
		})
	}
}

func TestFilesAreRefused(t *testing.T) {
	for _, s := range samplesOf(t, refusedSamples) {
		t.Run(s.file+"/"+s.name, func(t *testing.T) {
			set, err := load(t, s.file, s.declaration, s.text)
			if err == nil {
				t.Fatalf("read as %q", rowsOf(set))
			}
			checkFaults(t, err)
			if want := s.file + ":" + s.want; !strings.HasPrefix(err.Error(), want) {
				t.Errorf("got %s\nwant %s", err, want)
			}
		})
	}
}

func checkFaults(t *testing.T, err error) {
	t.Helper()
	errs, ok := errors.AsType[document.Errors](err)
	if !ok || len(errs) == 0 || len(errs) > 20 {
		t.Fatalf("got %T: %v", err, err)
	}
	for _, e := range errs {
		if e.Line < 1 || e.Hint == "" {
			t.Errorf("no place or no hint: %#v", e)
		}
	}
}

func checkRoundTrip(t *testing.T, set *dataset.Set) {
	t.Helper()
	again, err := dataset.Decode(set.Text())
	if err != nil {
		t.Fatalf("%q: %v", set.Text(), err)
	}
	if again.Digest() != set.Digest() || len(again.Keys()) != set.Len() {
		t.Errorf("%q changed when it was decoded", set.Text())
	}
	for _, key := range set.Keys() {
		if !again.Has(key) || again.Row(key) == nil {
			t.Errorf("%q is lost", key)
		}
	}
}

func TestEncodings(t *testing.T) {
	utf16 := "\xff\xfe0\x001\x00\r\x00\n\x00\xe9\x00"
	if got := rowsOf(mustLoad(t, "f.txt", "set", utf16)); got != "01\né\n" {
		t.Errorf("UTF-16: got %q", got)
	}
	for text, want := range map[string]string{
		utf16[2:]:        "f.txt:1:1: this is not UTF-8 text: it has zero bytes",
		"a\r\nJos\xe9\n": "f.txt:2:4: this is not UTF-8 text",
		"PK\x03\x04\xff": "f.txt:1:1: this is a workbook",
	} {
		_, err := load(t, "f.txt", "set", text)
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAFailedReadIsNoShorterList(t *testing.T) {
	r := io.MultiReader(strings.NewReader("a\nb\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	_, err := dataset.Load("f.txt", r, specOf(t, "f.txt", "set"))
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'a'
	}
	return len(p), nil
}

func TestLimits(t *testing.T) {
	var mapping strings.Builder
	for i := range 10_001 {
		fmt.Fprintf(&mapping, "k%d: {most: 1}\n", i)
	}
	for _, c := range []struct{ file, declaration, text, want string }{
		{"f.txt", "set", strings.Repeat("a\n", dataset.MaxRows+1), "2000001:1: there are more rows"},
		{"f.txt", "set", strings.Repeat("a,b\n", 100), "f.txt:20:1"},
		{"f.csv", "set", strings.Repeat(",", 1<<20+1), "the line is longer than the limit"},
		{"f.json", "table", `{"rows": [` + strings.Repeat("1,", 100_000) + "1]}", "more values than"},
		{"f.yaml", "set", strings.Repeat("- a\n", 1<<20), "MiB for YAML\nhint: keep data of this size"},
		{"f.yaml", "table", mapping.String(), "10000 keys\nhint: keep data of this size"},
	} {
		_, err := load(t, c.file, c.declaration, c.text)
		checkFaults(t, err)
		if !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	mustLoad(t, "f.txt", "set", strings.Repeat("a\n", dataset.MaxRows))
	_, err := dataset.Load("f.txt", endless{}, specOf(t, "f.txt", "set"))
	if err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") {
		t.Errorf("an endless file: got %v", err)
	}
}

func TestFromValue(t *testing.T) {
	for _, c := range []struct{ declaration, content, want string }{
		{"set", `["0012", 34]`, "0012\n34\n"},
		{"column", `["a", {"account": "b"}]`, "a\nb\n"},
		{"table", `{"a": {"most": 1.5}}`, "a\t1.5\n"},
		{"table", `[{"role": "a", "most": 1}]`, "a\t1\n"},
		{"set", `["a", 12345678901234567890]`, `row 2: "12345678901234567000" is too large`},
		{"set", `null`, "the data is an empty value"},
		{"table", `[{"role": "a", "most": 1}, {"role": "a", "most": 2}]`,
			`row 2: "a" has different values in row 1 and row 2`},
	} {
		content := new(structpb.Value)
		if err := content.UnmarshalJSON([]byte(c.content)); err != nil {
			t.Fatal(err)
		}
		set, err := dataset.FromValue(content, specOf(t, "f.csv", c.declaration))
		if err == nil && rowsOf(set) != c.want || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %v, %v; want %q", c.content, set, err, c.want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	files := []string{"f.txt", "f.csv", "f.tsv", "f.json", "f.yaml"}
	names := packspec.Names(declarations)
	for _, s := range append(samplesOf(f, readSamples), samplesOf(f, refusedSamples)...) {
		f.Add(uint8(slices.Index(files, s.file)), uint8(slices.Index(names, s.declaration)), s.text)
	}
	f.Fuzz(func(t *testing.T, format, declaration uint8, text string) {
		spec := specOf(t, files[int(format)%len(files)], names[int(declaration)%len(names)])
		if dataset.CheckSpec(spec) != nil {
			return
		}
		set, err := dataset.Load(spec.File, strings.NewReader(text), spec)
		if err != nil {
			checkFaults(t, err)
			return
		}
		checkRoundTrip(t, set)
	})
}
