package policy

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// A keyword is a word or phrase that finds runbooks.
type keyword struct {
	words    []string
	runbooks []int // by their places in the index
}

func words(text string) []string { return appendWords(nil, text) }

func appendWords(all []string, text string) []string {
	text = strings.ToLower(text)
	start := 0
	for i, r := range text {
		if inWord := 'a' <= r && r <= 'z' || r > ' ' && (unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && unicode.IsMark(r)); inWord {
			continue
		}
		if start < i {
			all = append(all, text[start:i])
		}
		start = i + utf8.RuneLen(r)
	}
	if start < len(text) {
		all = append(all, text[start:])
	}
	return all
}

func (c *compiler) keywords(rb *runbook, n *document.Node) {
	for i, text := range rb.Keywords {
		if len(words(text)) == 0 && text != "" {
			c.errs.Add(n.Get(i).At, "this keyword has no letter or digit, so it can never match", "remove it")
		}
	}
}

// findKeywords adds to found the keywords that occur, as whole words, in the values of
// an event, as true if its source vouches for one of those. Its id and its keys are
// not searched.
func (p *Pack) findKeywords(s *source, view *structpb.Struct, found map[*keyword]bool) {
	if len(p.index.keywords) == 0 {
		return
	}
	for key, v := range view.GetFields() {
		for scalar := range scalars(v) {
			if text := scalar.GetStringValue(); key != keyID && !slices.Contains(notSearched, text) && !isConcealed(scalar) {
				p.index.findKeywords(text, s.vouches(key), found)
			}
		}
	}
}

// notSearched are the values that are no words of an event's own.
var notSearched = []string{"", pb.Quarantined, withheldText}

func (x *index) findKeywords(text string, vouched bool, found map[*keyword]bool) {
	all := appendWords(make([]string, 0, 32), text)
	for i, word := range all {
		for _, k := range x.keywords[word] {
			if slices.Equal(all[i:min(i+len(k.words), len(all))], k.words) {
				found[k] = found[k] || vouched
			}
		}
	}
}
