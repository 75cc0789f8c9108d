package runbook

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
)

// A keyword is a word or phrase that finds runbooks.
type keyword struct {
	words    []byte // as appendWords writes them
	runbooks []int  // by their places in the index
}

// appendWords appends the words of text in lower case, with a space after each. In that
// form a phrase occurs as whole words wherever it is a prefix at the start of one.
func appendWords(words []byte, text string) []byte {
	inWord := false
	for _, r := range text {
		if r < 'a' || r > 'z' { // small letters, the commonest, need no call
			r = unicode.ToLower(r)
		}
		switch {
		case 'a' <= r && r <= 'z' || r > ' ' && isInWord(r):
			words = utf8.AppendRune(words, r)
			inWord = true
		case inWord:
			words = append(words, ' ')
			inWord = false
		}
	}
	if inWord {
		words = append(words, ' ')
	}
	return words
}

func isInWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && unicode.IsMark(r)
}

func (x *index) addKeyword(words []byte, runbook int) {
	if len(words) == 0 {
		return
	}
	first := string(words[:bytes.IndexByte(words, ' ')])
	for _, k := range x.keywords[first] {
		if bytes.Equal(k.words, words) {
			k.runbooks = append(k.runbooks, runbook)
			return
		}
	}
	x.keywords[first] = append(x.keywords[first], &keyword{words: words, runbooks: []int{runbook}})
}

// findKeywords adds to found the keywords that occur, as whole words, in the values of
// an item, as true if its source vouches for one of those. Its id and its keys are
// not searched.
func (x *index) findKeywords(item *evidence.Item, found map[*keyword]bool) {
	if len(x.keywords) == 0 {
		return
	}
	for _, key := range []string{evidence.KeySource, evidence.KeyMetric} {
		x.findInValue(item.View.Fields[key], item.Source.Vouches(key), found)
	}
	item.Source.Visit(item.View, func(f *evidence.Field, v *structpb.Value) {
		x.findInValue(v, !f.IsFree(), found)
	})
}

func (x *index) findInValue(v *structpb.Value, vouched bool, found map[*keyword]bool) {
	for scalar := range jsonval.Scalars(v) {
		if text := scalar.GetStringValue(); text != "" && !evidence.IsPlaceholder(text) {
			x.findInText(text, vouched, found)
		}
	}
}

func (x *index) findInText(text string, vouched bool, found map[*keyword]bool) {
	words := appendWords(make([]byte, 0, 256), text)
	for len(words) > 0 {
		end := bytes.IndexByte(words, ' ')
		for _, k := range x.keywords[string(words[:end])] {
			if bytes.HasPrefix(words, k.words) {
				found[k] = found[k] || vouched
			}
		}
		words = words[end+1:]
	}
}
