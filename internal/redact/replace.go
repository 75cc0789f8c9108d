package redact

import "strings"

// Replace returns text with what replace gives in the place of each match that was found in it.
func Replace(text string, matches []Match, replace func(Match) string) string {
	if len(matches) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	copied := 0
	for _, match := range matches {
		out.WriteString(text[copied:match.Start])
		out.WriteString(replace(match))
		copied = match.End
	}
	out.WriteString(text[copied:])
	return out.String()
}
