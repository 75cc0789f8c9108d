package dataset

import (
	"encoding/json"
	"errors"
	"iter"
	"strings"
	"unicode/utf8"
)

// maxRowValues bounds what one row can make the reader hold.
const maxRowValues = 100_000

func (b *builder) readJSON(text string) {
	if trim(text) == "" {
		b.addEmpty()
		return
	}
	if bad := checkJSON(text); bad != nil {
		b.stop(bad)
		return
	}
	// One row is held at a time, since a tree of them all would be many times the file's size.
	in := jsonReader{text: text, limit: maxRowValues}
	root := in.start()
	if !b.checkRoot(root) {
		return
	}
	for item := range in.items(root.kind) {
		if in.isPastLimit() {
			b.stop(item.faultf("the rows must be the outermost list or mapping, with nothing around them",
				"one row has more values than the limit of %d", maxRowValues))
			return
		}
		in.count = 0
		root.items = append(root.items[:0], item)
		b.addAll(root)
		if b.isFull {
			return
		}
	}
}

// addEmpty takes a JSON or YAML file with nothing in it.
func (b *builder) addEmpty() {
	if b.isTable() {
		b.stop(&fault{place{1, 1}, "the file is empty", "a table with no rows is written []"})
	}
}

func checkJSON(text string) *fault {
	data := []byte(text)
	if json.Valid(data) {
		return nil
	}
	err := json.Unmarshal(data, new(json.RawMessage))
	before := ""
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before = text[:max(syntax.Offset-1, 0)]
	}
	hint := "the file must be one JSON value, " +
		"with straight double quotes, no comments and no trailing commas"
	if strings.HasSuffix(before, "0") && isDigits(text[len(before):][:1]) {
		hint = "a JSON number cannot have leading zeros: put it in quotes"
	}
	return &fault{placeAfter(before), err.Error(), hint}
}

// A jsonReader walks text that encoding/json has found valid. That package's own tokens
// have no places, and take several times as long.
type jsonReader struct {
	text   string
	offset int
	passed place // the lines before offset, and the characters before it in its line

	// If there is a limit, values are dropped once more than that have been counted.
	count, limit int
}

func (r *jsonReader) isPastLimit() bool { return r.limit > 0 && r.count > r.limit }

// skip passes white space and separators, and returns the next byte.
func (r *jsonReader) skip() byte {
	for {
		switch c := r.text[r.offset]; c {
		case '\n':
			r.passed = place{r.passed.line + 1, 0}
			r.offset++
		case ' ', '\t', '\r', ',', ':':
			r.passed.column++
			r.offset++
		default:
			return c
		}
	}
}

func (r *jsonReader) take(n int) string {
	token := r.text[r.offset : r.offset+n]
	r.offset += n
	r.passed.column += int32(utf8.RuneCountInString(token))
	return token
}

// start reads a scalar, or the bracket that opens a list or an object.
func (r *jsonReader) start() value {
	c := r.skip()
	v := value{kind: scalar, at: place{r.passed.line + 1, r.passed.column + 1}}
	switch c {
	case '[':
		v.kind = list
		r.take(1)
	case '{':
		v.kind = object
		r.take(1)
	case '"':
		v.text, v.isQuoted = r.quoted(), true
	case 'n':
		v.kind = absent
		r.take(len("null"))
	default:
		n := strings.IndexAny(r.text[r.offset:], ",]} \t\r\n")
		if n < 0 {
			n = len(r.text) - r.offset
		}
		v.text = r.take(n)
	}
	return v
}

func (r *jsonReader) quoted() string {
	rest, end, hasEscape := r.text[r.offset:], 1, false
	for ; rest[end] != '"'; end++ {
		if rest[end] == '\\' {
			hasEscape = true
			end++
		}
	}
	token := r.take(end + 1)
	if !hasEscape {
		return token[1:end]
	}
	var text string
	_ = json.Unmarshal([]byte(token), &text) // it is valid
	return text
}

// items yields what a list or an object holds. A member has the place of its name.
func (r *jsonReader) items(parent kind) iter.Seq[value] {
	return func(yield func(value) bool) {
		for c := r.skip(); c != ']' && c != '}'; c = r.skip() {
			item := r.value()
			if parent == object {
				name := item
				item = r.value()
				item.name, item.at = name.text, name.at
			}
			if !yield(item) {
				return
			}
		}
		r.take(1)
	}
}

func (r *jsonReader) value() value {
	v := r.start()
	if v.kind == list || v.kind == object {
		for item := range r.items(v.kind) {
			r.count++
			if !r.isPastLimit() {
				v.items = append(v.items, item)
			}
		}
	}
	return v
}
