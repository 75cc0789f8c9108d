package footprint

// A JSON estimates a text that arrives in parts. It does not check the syntax: a
// decoder stops at the first fault, and the estimate is right up to there.
type JSON struct {
	bytes          int
	depth, deepest int
	inString       bool
	escaped        bool // the last byte was a backslash in a string
	opened         byte // the last token, if it was [ or {
}

// OfJSON returns the estimate for the values of a whole text.
func OfJSON(text string) int {
	var j JSON
	j.Add([]byte(text))
	return j.bytes
}

// Bytes returns the estimate for the text so far, with the decoder's stack.
func (j *JSON) Bytes() int { return j.bytes + j.deepest*levelBytes }

// Add takes the next part of the text.
func (j *JSON) Add(part []byte) {
	for _, c := range part {
		switch {
		case j.escaped:
			j.escaped = false
		case j.inString:
			j.escaped = c == '\\'
			j.inString = c != '"'
		case j.deepest > maxDepth:
			return
		case c > ' ':
			j.token(c)
		}
	}
}

func (j *JSON) token(c byte) {
	// No comma announces the first value of a list or an object.
	if j.opened == '[' && c != ']' {
		j.bytes += valueBytes
	}
	if j.opened == '{' && c != '}' {
		j.bytes += slotsBytes + valueBytes
	}
	j.opened = 0
	switch c {
	case '"':
		j.inString = true
	case ',':
		j.bytes += valueBytes
	case ':':
		j.bytes += keyBytes
	case '[':
		j.open(c, listBytes)
	case '{':
		j.open(c, objectBytes)
	case ']', '}':
		j.depth--
	}
}

func (j *JSON) open(bracket byte, bytes int) {
	j.bytes += bytes
	j.opened = bracket
	j.depth++
	j.deepest = max(j.deepest, j.depth)
}
