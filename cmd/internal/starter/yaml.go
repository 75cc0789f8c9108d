package starter

import (
	"maps"
	"regexp"
	"slices"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/safetext"
)

// inline writes a value as one line of JSON, which is YAML that no text in it can
// break out of.
func inline(value any) string {
	line, _ := safetext.Marshal(value) // all of it was read from JSON
	return document.Inline(line)
}

// plainKey matches a key that YAML 1.1 and 1.2 read as itself, unless it is one of notText.
var (
	plainKey = regexp.MustCompile(`^[A-Za-z$][\w$]*$`)
	notText  = regexp.MustCompile(`(?i)^(true|false|null|yes|no|on|off|y|n)$`)
)

// block writes an object with a key on each line, for a person to edit.
func block(object map[string]any, indent string) (text string) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		name := key
		if !plainKey.MatchString(key) || notText.MatchString(key) {
			name = inline(key)
		}
		if inner, _ := object[key].(map[string]any); len(inner) > 0 {
			text += indent + name + ":\n" + block(inner, indent+"  ")
		} else {
			text += indent + name + ": " + inline(object[key]) + "\n"
		}
	}
	return text
}
