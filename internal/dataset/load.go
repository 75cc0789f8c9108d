package dataset

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
)

// The limits of a file. MaxBytes counts UTF-8, and bounds the canonical text too.
const (
	MaxRows  = 2_000_000
	MaxBytes = 256 << 20
)

const splitHint = "leave out what no rule reads, or split the data over several files"

func tooManyBytes(at place) *fault {
	return &fault{at, fmt.Sprintf("the data is larger than the limit of %d MiB", MaxBytes>>20), splitHint}
}

// readers are by extension.
var readers = map[string]func(*builder, string){
	".txt":  (*builder).readLines,
	".csv":  (*builder).readCSV,
	".tsv":  (*builder).readCSV,
	".json": (*builder).readJSON,
	".yaml": (*builder).readYAML,
	".yml":  (*builder).readYAML,
}

// Load reads a file in the format that the extension of spec.File names. Messages call the
// file path. The error is a document.Errors, unless r itself fails.
func Load(path string, r io.Reader, spec *packspec.Data) (*Set, error) {
	if err := CheckSpec(spec).Err(); err != nil {
		return nil, err
	}
	b := newBuilder(path, spec)
	var read strings.Builder
	validated := transform.NewReader(document.Decoded(r), encoding.UTF8Validator)
	_, err := io.Copy(&read, io.LimitReader(validated, MaxBytes+1))
	text := strings.ReplaceAll(strings.ReplaceAll(read.String(), "\r\n", "\n"), "\r", "\n")
	foreign := checkForeign(text)
	switch {
	case foreign != nil:
		b.stop(foreign)
	case errors.Is(err, encoding.ErrInvalidUTF8):
		const hint = `save the file as UTF-8; in Excel that is "CSV UTF-8"`
		b.stop(&fault{placeAfter(text), "this is not UTF-8 text", hint})
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case read.Len() > MaxBytes:
		b.stop(tooManyBytes(place{1, 1}))
	default:
		readers[extensionOf(spec)](b, text)
	}
	return b.finish()
}

// placeAfter returns the place that follows the start of a file.
func placeAfter(start string) place {
	line := start[strings.LastIndexByte(start, '\n')+1:]
	return place{int32(strings.Count(start, "\n") + 1), int32(utf8.RuneCountInString(line) + 1)}
}

// FromValue reads content as a JSON file would hold it, whatever the extension of spec.File.
// Its error has no position in a file, and counts rows instead.
func FromValue(v *structpb.Value, spec *packspec.Data) (*Set, error) {
	if err := checkFields(spec).Err(); err != nil {
		return nil, err
	}
	b := newBuilder("", spec)
	root := valueOf(v, place{})
	for i := range root.items {
		root.items[i].setPlace(place{line: int32(i + 1)})
	}
	b.addAll(root)
	set, err := b.finish()
	if err == nil {
		return set, nil
	}
	messages := make([]string, len(b.faults))
	for i, f := range b.faults {
		if f.at.line > 0 {
			f.in(fmt.Sprintf("row %d", f.at.line))
		}
		messages[i] = f.message + " (" + f.hint + ")"
	}
	return nil, errors.New(strings.Join(messages, "; "))
}

func (v *value) setPlace(at place) {
	v.at = at
	for i := range v.items {
		v.items[i].setPlace(at)
	}
}
