package logs

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// textBytes is how much of a line is shown, not counting the marks of a cut.
const textBytes = 460

// excerpt makes a line fit to show, keeping the needle in view if it is there.
func excerpt(line, needle []byte) string {
	line = bytes.TrimRight(line, "\r")
	if !utf8.Valid(line) {
		// U+FFFD for each bad byte, as in folding.
		line = bytes.Map(func(r rune) rune { return r }, line)
	}
	if len(line) <= textBytes {
		return string(line)
	}
	start, end := find(line, needle)
	margin := max(textBytes-(end-start), 0) / 2
	from := min(max(start-margin, 0), len(line)-textBytes)
	to := from + textBytes
	for !utf8.RuneStart(line[from]) {
		from++
	}
	for to < len(line) && !utf8.RuneStart(line[to]) {
		to--
	}
	return cutMark(from) + string(line[from:to]) + cutMark(len(line)-to)
}

func cutMark(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("[%d bytes cut]", n)
}
