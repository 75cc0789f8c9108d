package argschema

import "encoding/json"

// Canonical returns the same JSON text for equal values, as encoding/json would decode them.
func Canonical(value any) string {
	text, _ := json.Marshal(value) // it holds only what JSON can
	return string(unsignZeros(text))
}

// unsignZeros rewrites each -0 in what encoding/json wrote as 0, which it equals. Doing
// that to the text spares a copy of the value.
func unsignZeros(text []byte) []byte {
	kept := text[:0]
	var quoted, escaped bool
	for i, b := range text {
		switch {
		case escaped:
			escaped = false
		case b == '\\':
			escaped = true
		case b == '"':
			quoted = !quoted
		case b == '-' && !quoted && isZero(text[i+1:]):
			continue
		}
		kept = append(kept, b)
	}
	return kept
}

// isZero reports whether the number that text starts with is 0.
func isZero(text []byte) bool {
	return text[0] == '0' && (len(text) == 1 || text[1] == ',' || text[1] == ']' || text[1] == '}')
}
