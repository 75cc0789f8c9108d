package dataset

import "strings"

// readLines reads a .txt file, which has one value a line and no header.
func (b *builder) readLines(text string) {
	var number int32
	for line := range strings.Lines(text) {
		number++
		line = trim(line)
		if line == "" || isComment(line) {
			continue
		}
		v := value{kind: scalar, at: place{number, 1}, text: line}
		key, bad := keyCell(v)
		if bad == nil {
			bad = checkLine(v)
		}
		if bad == nil {
			b.add(key)
		} else {
			b.report(bad)
		}
		if b.isFull {
			return
		}
	}
}

// checkLine refuses a line that holds more than a value.
func checkLine(v value) *fault {
	line := v.text
	switch {
	case line == "[" || line == "{" || line == "[]" || hasPrefix(line, `["`, `{"`, `[{`):
		return v.faultf("name the file .json, or check that its download worked", "%s is JSON", v)
	case hasPrefix(line, "- ", "* ", "• "):
		return v.faultf("remove the mark, or name the file .yaml", "%s starts with a list's mark", v)
	case strings.Contains(line, " # ") || strings.Contains(line, " // "):
		return v.faultf("put the comment on a line of its own, after #", "%s ends in a comment", v)
	case strings.ContainsAny(line, ",;\t") || strings.Contains(line, "  ") || strings.Contains(line, " | "):
		return v.faultf("write one value a line, or name the file .csv and its column under key; "+
			literalHint, "%s looks like several columns", v)
	}
	return nil
}

func hasPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
