package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
)

// maxYAMLBytes is low because the parser holds several hundred bytes for each value.
const maxYAMLBytes = 2 << 20

const largeYAMLHint = "keep data of this size in a CSV or JSON file"

func (b *builder) readYAML(text string) {
	if len(text) > maxYAMLBytes {
		message := fmt.Sprintf("the file is larger than the limit of %d MiB for YAML", maxYAMLBytes>>20)
		b.stop(&fault{place{1, 1}, message, largeYAMLHint})
		return
	}
	spelled := spellingsOf(text)
	if len(spelled) == 0 {
		b.addEmpty()
		return
	}
	root, err := document.Parse(b.path, text)
	if err == nil {
		b.addAll(b.yamlValue(root, spelled))
		return
	}
	errs, _ := errors.AsType[document.Errors](err)
	for _, e := range errs {
		if strings.HasPrefix(e.Message, "a mapping has more than") {
			e.Hint = largeYAMLHint
		}
		b.report(&fault{placeOf(e.Position), e.Message, e.Hint})
	}
}

func placeOf(at document.Position) place { return place{int32(at.Line), int32(at.Column)} }

// spellings are a file's tokens by place. A parsed document has only 123 where 00123 stood.
type spellings map[place]*token.Token

func spellingsOf(text string) spellings {
	spelled := spellings{}
	for _, t := range lexer.Tokenize(text) {
		switch t.Type {
		case token.CommentType, token.DocumentHeaderType, token.DocumentEndType:
		default:
			spelled[place{int32(t.Position.Line), int32(t.Position.Column)}] = t
		}
	}
	return spelled
}

func (s spellings) at(at document.Position) *token.Token {
	return cmp.Or(s[placeOf(at)], new(token.Token))
}

// keyMarks would be taken for the key that follows them.
var keyMarks = []token.Type{token.AnchorType, token.AliasType, token.TagType, token.MappingKeyType}

func (b *builder) yamlValue(n *document.Node, s spellings) value {
	v := value{kind: scalar, at: placeOf(n.Key)}
	written := s.at(n.At)
	switch held := n.Value.(type) {
	case nil:
		v.kind = absent
	case string:
		v.text, v.isQuoted = held, true
		v.isFolded = written.Type == token.StringType && strings.Contains(trim(written.Origin), "\n")
	case []any:
		v.kind = list
		for i := range held {
			v.items = append(v.items, b.yamlValue(n.Get(i), s))
		}
	case map[string]any:
		v.kind = object
		for _, name := range packspec.Names(held) {
			m := b.yamlValue(n.Get(name), s)
			m.name = name
			if slices.Contains(keyMarks, s.at(n.Get(name).Key).Type) {
				b.stop(m.faultf("write a plain key, in quotes if it starts with &, *, ! or ?",
					"a key cannot have YAML's mark %s before it", quote(name)))
			}
			v.items = append(v.items, m)
		}
	default:
		v.text = written.Value
	}
	return v
}
