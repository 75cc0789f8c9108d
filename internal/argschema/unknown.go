package argschema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/interlock/internal/document"
)

// An UnknownFormat is a format that a schema names, and that cannot be checked.
type UnknownFormat struct {
	Name string
	Path []string // to the schema that names it
}

// An UnknownFormatError says that a string or a number met an [UnknownFormat].
type UnknownFormatError struct{ Argument, Format string }

func (e *UnknownFormatError) Error() string {
	return fmt.Sprintf("the schema asks for the unknown format %.64q", e.Format)
}

// noteFormat returns the format of the schema at path, if that is unknown.
func (l *linker) noteFormat(path []string, keywords map[string]any) *UnknownFormat {
	name, stated := keywords["format"].(string)
	if !stated || IsFormat(name) {
		return nil
	}
	unknown := UnknownFormat{name, path}
	l.unknown[document.SchemaLocation(path)] = unknown
	return &unknown
}

// objectAt returns the object that the steps of a JSON Pointer lead to, if any.
func objectAt(json any, path []string) map[string]any {
	for _, step := range path {
		switch parent := json.(type) {
		case map[string]any:
			json = parent[step]
		case []any:
			i, _ := strconv.Atoi(step) // the library has followed this path
			json = parent[i]
		}
	}
	object, _ := json.(map[string]any)
	return object
}

// Nearest returns the known format whose name is most like this one's.
func (f UnknownFormat) Nearest() string {
	name := strings.ToLower(fmt.Sprintf("%.64s", f.Name))
	return slices.MinFunc(slices.Sorted(maps.Keys(formats)), func(a, b string) int {
		return cmp.Compare(editDistance(name, a), editDistance(name, b))
	})
}

// editDistance is the fewest bytes to insert, delete or replace to make b from a.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
