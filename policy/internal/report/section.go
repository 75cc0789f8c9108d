package report

import (
	"regexp"
	"strings"

	"example.com/interlock/policy/internal/jsonval"
)

// heading matches a line that starts a section, up to where its content begins.
// Markdown and a colon are optional, but in any case other than the pack's own
// the name must stand apart, or "Evidence suggests" would be a heading.
func heading(section string) *regexp.Regexp {
	name := regexp.QuoteMeta(section)
	markup := `^[\s#>*_+-]*(\d+[.)][\s*_]*)?`
	anyCase := `(?i:` + name + `)\s*(:|[*_]+|[–—-]\s|#*$)`
	ownCase := name + `\s`
	return regexp.MustCompile(markup + `(` + anyCase + `|` + ownCase + `)`)
}

// missingSections returns the sections that text lacks or leaves empty.
func (r *Rules) missingSections(text string) []string {
	filled := make([]bool, len(r.headings))
	current := -1
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		for i, h := range r.headings {
			if at := h.FindStringIndex(line); at != nil {
				current = i
				line = line[at[1]:]
				break
			}
		}
		if current >= 0 && !jsonval.IsBlank(line) {
			filled[current] = true
		}
	}
	var missing []string
	for i, section := range r.spec.Sections {
		if !filled[i] {
			missing = append(missing, section)
		}
	}
	return missing
}
