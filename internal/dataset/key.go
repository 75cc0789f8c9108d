package dataset

import (
	"strings"
	"unicode/utf8"

	"example.com/interlock/internal/safetext"
)

func trim(text string) string { return strings.TrimSpace(text) }

func keyText(v value) (string, *fault) {
	key := trim(v.text)
	switch {
	case v.kind == rounded:
		return "", tooLarge(v)
	case v.kind != scalar || key == "":
		return "", v.faultf("a key is text, or a number as it is written", "%s is no key", v)
	case !utf8.ValidString(key) || strings.ContainsFunc(key, safetext.Hidden) || strings.ContainsFunc(key, isControl):
		return "", v.faultf("type it again", "the key %s has an invisible character", v)
	}
	return key, nil
}
