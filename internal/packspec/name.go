package packspec

import "strings"

// IDRule says in words what [IsID] accepts.
const IDRule = "up to 64 letters, digits and . _ : / # @ -, starting with a letter or digit"

// IDPunctuation is what an id may hold besides ASCII letters and digits.
const IDPunctuation = "._:/#@-"

// IsID reports whether text can be the id of a piece of evidence, or the name of
// something that a pack declares.
func IsID(text string) bool { return isPlainName(text, 64) }

func isPlainName(text string, maxBytes int) bool {
	for i, c := range []byte(text) {
		alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !alphanumeric && (i == 0 || strings.IndexByte(IDPunctuation, c) < 0) {
			return false
		}
	}
	return 0 < len(text) && len(text) <= maxBytes
}
