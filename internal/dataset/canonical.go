package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
)

// The canonical text is stored in ledgers, so it may not change within a version:
//
//	interlock-data 1 {"most":"number","note":"string?"}
//	junior<tab>100<tab>
//	senior<tab>500<tab>"since May"
//
// Lines are sorted by key. After the key comes each field in the order of the names, as
// JSON, or as nothing if it is absent. A key has no control character, so it is not quoted.
const version = "interlock-data 1 "

// A column is a declared field.
type column struct {
	name string
	packspec.FieldType
}

func columnsOf(fields packspec.Fields) []column {
	columns := make([]column, 0, len(fields))
	for _, name := range packspec.Names(fields) {
		columns = append(columns, column{name, fields[name]})
	}
	return columns
}

func headerOf(fields packspec.Fields) string {
	types, _ := fields.MarshalJSON() // strings, lists and maps always marshal
	return version + string(types) + "\n"
}

// appendQuoted writes a JSON string. The libraries' escapes vary with the release of Go.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}

func appendNumber(out []byte, n float64) []byte {
	if n == 0 {
		return append(out, '0') // also for -0
	}
	return strconv.AppendFloat(out, n, 'f', -1, 64)
}

func decodeRow(cells string, columns []column) *structpb.Struct {
	row := &structpb.Struct{Fields: make(map[string]*structpb.Value, len(columns))}
	for _, c := range columns {
		var cell string
		cell, cells, _ = strings.Cut(cells, "\t")
		if cell != "" {
			in := jsonReader{text: cell}
			row.Fields[c.name] = in.value().proto()
		}
	}
	return row
}

// Decode returns the Set whose Text is text, and refuses any other text.
func Decode(text string) (*Set, error) {
	header, rows, _ := strings.Cut(text, "\n")
	types, isKnown := strings.CutPrefix(header, version)
	if !isKnown {
		return nil, errors.New("the data is not in a form that this release stores")
	}
	var fields packspec.Fields
	err := json.Unmarshal([]byte(types), &fields)
	if err != nil || checkFields(&packspec.Data{Fields: fields}) != nil {
		return nil, errors.New("the header of the stored data is damaged")
	}
	isWhole := strings.HasPrefix(text, headerOf(fields)) && strings.HasSuffix(text, "\n")
	isInLimits := len(text) <= MaxBytes && strings.Count(rows, "\n") <= MaxRows
	if !isWhole || !isInLimits || !utf8.ValidString(text) {
		return nil, errors.New("the stored data is damaged")
	}
	columns, previous, number := columnsOf(fields), "", 1
	var scratch []byte
	for line := range strings.Lines(rows) {
		number++
		key := keyOf(line)
		scratch = rewrite(scratch[:0], line, columns)
		if key <= previous || strings.ContainsFunc(key, isControl) || string(scratch) != line {
			return nil, fmt.Errorf("line %d of the stored data is damaged", number)
		}
		previous = key
	}
	return newSet(text, fields), nil
}

func isControl(r rune) bool { return r < ' ' }

// rewrite reads a line and writes it again, which changes any line that is not canonical.
// It leaves the key alone: what a file may hold as a key can change, and ledgers cannot.
func rewrite(out []byte, line string, columns []column) []byte {
	key, cells, _ := strings.Cut(line[:len(line)-1], "\t")
	out = append(out, key...)
	for _, c := range columns {
		var cell string
		cell, cells, _ = strings.Cut(cells, "\t")
		var v value
		if cell != "" {
			if !json.Valid([]byte(cell)) {
				return nil
			}
			in := jsonReader{text: cell}
			v = in.value()
		}
		var bad *fault
		out, bad = appendValue(append(out, '\t'), v, c.FieldType)
		if bad != nil {
			return nil
		}
	}
	return append(out, '\n')
}
