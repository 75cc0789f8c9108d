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
	group readerGroup
}

// readerGroup names the readers that share a [span.searched].
type readerGroup uint8

const (
	boundedReaders readerGroup = iota
	jwtReaders
	keyReaders
	readerGroups
)

// span is where a credential is. It is empty if there is none.
type span struct {
	start, end int
	// searched is how far a reader that has no bound looked. None of its group starts again
	// before there, which keeps the search linear.
	searched int
}

// cueIndex finds the cues by their first three bytes, in either case.
type cueIndex struct {
	slots   [1 << 15]uint8 // one more than an index of buckets, or zero
	buckets [][]cue
}

func slotAt(text string, i int) uint32 {
	return slotOf(uint32(text[i]) | uint32(text[i+1])<<8 | uint32(text[i+2])<<16)
}

// slotOf hashes the lowest three bytes. The factor's low byte is zero, which drops the fourth.
func slotOf(bytes uint32) uint32 { return (bytes | 0x202020) * 0x3779B100 >> 17 }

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
	slots := &index.slots
	for ; i+12 <= len(text); i += 8 {
		b := text[i : i+12]
		hits := slots[slotOf(fourAt(b, 0))] | slots[slotOf(fourAt(b, 1))] |
			slots[slotOf(fourAt(b, 2))] | slots[slotOf(fourAt(b, 3))] |
			slots[slotOf(fourAt(b, 4))] | slots[slotOf(fourAt(b, 5))] |
			slots[slotOf(fourAt(b, 6))] | slots[slotOf(fourAt(b, 7))]
		if hits != 0 {
			break
		}
	}
	for ; i < len(text)-2; i++ {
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
		{text: "eyJ", read: jwtAt, group: jwtReaders}, // {" in base64
		{text: "eyAi", read: jwtAt, group: jwtReaders},
		{text: "ewog", read: jwtAt, group: jwtReaders},
		{text: "://", read: urlPasswordAt},
		{text: `:\/\/`, read: urlPasswordAt},
		{text: "Bearer ", read: bareSchemeAt},
		{text: "bearer ", read: bareSchemeAt},
		{text: "Basic ", read: bareSchemeAt},
		{text: "PRIVATE KEY", read: armouredKeyAt, group: keyReaders},
		{text: puttyStart, read: puttyKeyAt, group: keyReaders},
	} {
		index.add(c)
	}
	return index
})

// cueReach is how far from the end of a credential the cue of the next may start.
const cueReach = 24

func appendCredentials(found []Match, text string) []Match {
	index := cues()
	var searched [readerGroups]int
	for i := index.next(text, 0); i < len(text); i = index.next(text, i+1) {
		bucket := index.buckets[index.slots[slotAt(text, i)]-1]
		for b := range bucket {
			c := &bucket[b]
			s := c.match(text, i, searched[c.group])
			searched[c.group] = max(searched[c.group], s.searched)
			if s.start == s.end {
				continue
			}
			found = appendSpan(found, text, s)
			if c.token == awsKeyID {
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
