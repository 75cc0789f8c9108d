package dataset

import (
	"errors"
	"fmt"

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
		b.addAll(spelled.valueOf(root))
		return
	}
	errs, _ := errors.AsType[document.Errors](err)
	for _, e := range errs {
		b.report(&fault{placeOf(e.Position), e.Message, e.Hint})
	}
}

func placeOf(at document.Position) place { return place{int32(at.Line), int32(at.Column)} }

// spellings are a file's tokens by place. A parsed document has only 123 where 00123 stood.
type spellings map[place]string

func spellingsOf(text string) spellings {
	spelled := spellings{}
	for _, t := range lexer.Tokenize(text) {
		switch t.Type {
		case token.CommentType, token.DocumentHeaderType, token.DocumentEndType:
		default:
			spelled[place{int32(t.Position.Line), int32(t.Position.Column)}] = t.Value
		}
	}
	return spelled
}

func (s spellings) valueOf(n *document.Node) value {
	v := value{kind: scalar, at: placeOf(n.Key)}
	switch held := n.Value.(type) {
	case nil:
		v.kind = absent
	case string:
		v.text, v.isQuoted = held, true
	case []any:
		v.kind = list
		for i := range held {
			v.items = append(v.items, s.valueOf(n.Get(i)))
		}
	case map[string]any:
		v.kind = object
		for _, name := range packspec.Names(held) {
			m := s.valueOf(n.Get(name))
			m.name = name
			v.items = append(v.items, m)
		}
	default:
		v.text = s[placeOf(n.At)]
	}
	return v
}
