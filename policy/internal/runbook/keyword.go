package runbook

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
)

// A keyword is a word or phrase that finds runbooks.
type keyword struct {
	words    []string
	runbooks []int // by their places in the index
}

// appendWords appends the words of text, in lower case.
func appendWords(words []string, text string) []string {
	text = strings.ToLower(text)
	start := 0
	for i, r := range text {
		if 'a' <= r && r <= 'z' || r > ' ' && isInWord(r) {
			continue
		}
		if start < i {
			words = append(words, text[start:i])
		}
		start = i + utf8.RuneLen(r)
	}
	if start < len(text) {
		words = append(words, text[start:])
	}
	return words
}

func isInWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && unicode.IsMark(r)
}

func (x *index) addKeyword(phrase []string, runbook int) {
	if len(phrase) == 0 {
		return
	}
	first := phrase[0]
	for _, k := range x.keywords[first] {
		if slices.Equal(k.words, phrase) {
			k.runbooks = append(k.runbooks, runbook)
			return
		}
	}
	x.keywords[first] = append(x.keywords[first], &keyword{words: phrase, runbooks: []int{runbook}})
}

// findKeywords adds to found the keywords that occur, as whole words, in the values of
// an item, as true if its source vouches for one of those. Its id and its keys are
// not searched.
func (x *index) findKeywords(item *evidence.Item, found map[*keyword]bool) {
	if len(x.keywords) == 0 {
		return
	}
	for key, v := range item.View.GetFields() {
		if key == evidence.KeyID {
			continue
		}
		for scalar := range jsonval.Scalars(v) {
			if text := scalar.GetStringValue(); text != "" && !evidence.IsPlaceholder(text) {
				x.findInText(text, item.Source.Vouches(key), found)
			}
		}
	}
}

func (x *index) findInText(text string, vouched bool, found map[*keyword]bool) {
	words := appendWords(make([]string, 0, 32), text)
	for i, word := range words {
		for _, k := range x.keywords[word] {
			end := min(i+len(k.words), len(words))
			if slices.Equal(words[i:end], k.words) {
				found[k] = found[k] || vouched
			}
		}
	}
}
