package redact

import (
	"strings"
	"sync"
)

// cue is text that may announce a credential. It has a token, a name or a reader.
type cue struct {
	text  string
	token *tokenShape
	name  *namedValue
	read  func(text string, i int) span
}

// span is where a credential is. It is empty if there is none.
type span struct {
	start, end int
	// searched is how far a reader that has no bound looked. No such reader starts again before
	// there, which keeps the search linear.
	searched int
}

// cueIndex finds the cues by their first three bytes, in either case.
type cueIndex struct {
	slots   [1 << 16]uint8 // one more than an index of buckets, or zero
	buckets [][]cue
}

func slotAt(text string, i int) uint16 {
	three := uint32(text[i]) | uint32(text[i+1])<<8 | uint32(text[i+2])<<16
	return uint16((three | 0x202020) * 0x9E3779B1 >> 16)
}

func (index *cueIndex) add(c cue) {
	slot := &index.slots[slotAt(c.text, 0)]
	if *slot == 0 {
		index.buckets = append(index.buckets, nil)
		*slot = uint8(len(index.buckets))
	}
	index.buckets[*slot-1] = append(index.buckets[*slot-1], c)
}

// next returns the first place from i on where a cue may start, or the length of the text.
func (index *cueIndex) next(text string, i int) int {
	for ; i >= 0 && i < len(text)-2; i++ {
		if index.slots[slotAt(text, i)] != 0 {
			return i
		}
	}
	return len(text)
}

var cues = sync.OnceValue(func() *cueIndex {
	index := new(cueIndex)
	for i := range tokenShapes {
		for prefix := range strings.FieldsSeq(tokenShapes[i].prefixes) {
			index.add(cue{text: prefix, token: &tokenShapes[i]})
		}
	}
	for i := range namedValues {
		for name := range strings.FieldsSeq(namedValues[i].names) {
			index.add(cue{text: name, name: &namedValues[i]})
		}
	}
	for _, c := range []cue{
		{text: "eyJ", read: jwtAt}, // {" in base64
		{text: "eyAi", read: jwtAt},
		{text: "ewog", read: jwtAt},
		{text: "://", read: urlPasswordAt},
		{text: `:\/\/`, read: urlPasswordAt},
		{text: "Bearer ", read: bareSchemeAt},
		{text: "bearer ", read: bareSchemeAt},
		{text: "Basic ", read: bareSchemeAt},
		{text: "PRIVATE KEY", read: armouredKeyAt},
		{text: puttyStart, read: puttyKeyAt},
	} {
		index.add(c)
	}
	return index
})

// cueReach is how far from the end of a credential the cue of the next may start.
const cueReach = 24

func appendCredentials(found []Match, text string) []Match {
	index := cues()
	searched := 0
	for i := index.next(text, 0); i < len(text); i = index.next(text, i+1) {
		bucket := index.buckets[index.slots[slotAt(text, i)]-1]
		for b := range bucket {
			s := bucket[b].match(text, i, searched)
			searched = max(searched, s.searched)
			if s.start == s.end {
				continue
			}
			found = appendSpan(found, text, s)
			if bucket[b].token == awsKeyID {
				found = appendSpan(found, text, awsSecretAfter(text, s.end))
			}
			i = max(i, s.end-cueReach)
			break
		}
	}
	return found
}

func (c *cue) match(text string, i, searched int) span {
	if c.name != nil {
		return c.name.after(text, nameEnd(text, i, c.text))
	}
	switch {
	case !strings.HasPrefix(text[i:], c.text):
		return span{}
	case c.token != nil:
		return c.token.match(text, i, i+len(c.text))
	case i < searched:
		return span{}
	}
	return c.read(text, i)
}

func appendSpan(found []Match, text string, s span) []Match {
	if s.start == s.end {
		return found
	}
	return append(found, Match{s.start, s.end, Credential, text[s.start:s.end]})
}
