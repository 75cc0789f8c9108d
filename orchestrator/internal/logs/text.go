package logs

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// textBytes is how much of a line is shown, not counting the marks of a cut.
const textBytes = 460

// excerpt makes a line fit to show, keeping the needle in view if it is there.
func excerpt(line, needle []byte) string {
	line = bytes.TrimRight(line, "\r")
	if !utf8.Valid(line) {
		line = bytes.Map(func(r rune) rune { return r }, line) // U+FFFD for each bad byte, as in folding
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

// appendReadable appends text, undoing in its JSON records the escapes that
// JSON does not require, and dropping escaped colour codes, as Docker's logs have
// them. A record stays one line, and means what it meant.
func appendReadable(dst, text []byte) []byte {
	for line := range bytes.Lines(text) {
		for isRecord := bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte{'{'}); isRecord; {
			i := bytes.IndexByte(line, '\\')
			if i < 0 || i == len(line)-1 {
				break
			}
			dst, line = append(dst, line[:i]...), line[i:]
			if size := escapedCodeSize(line); size > 0 {
				line = line[size:]
			} else if r, size := unescape(line); size > 0 {
				dst, line = utf8.AppendRune(dst, r), line[size:]
			} else {
				dst, line = append(dst, line[:2]...), line[2:] // both, lest \\ seem to start an escape
			}
		}
		dst = append(dst, line...)
	}
	return dst
}

// escapedCodeSize returns the size of the terminal code, its ESC written as \u001b,
// that starts text, or 0. One that would reach beyond its JSON string is none.
func escapedCodeSize(text []byte) int {
	if codeUnit(text) != esc {
		return 0
	}
	rest := text[6:]
	if end := bytes.IndexAny(rest, `"\`); end >= 0 {
		rest = rest[:end]
	}
	if size := sequenceSize(rest); size > 0 {
		return 6 + size
	}
	return 0
}

// unescape decodes the escape that starts text. Its size is 0 if it must stay.
func unescape(text []byte) (r rune, size int) {
	if text[1] == '/' {
		return '/', 2
	}
	r = codeUnit(text)
	if utf16.IsSurrogate(r) {
		if r = utf16.DecodeRune(r, codeUnit(text[6:])); r != unicode.ReplacementChar {
			return r, 12
		}
		return 0, 0
	}
	if unicode.IsControl(r) || r == '"' || r == '\\' {
		return 0, 0
	}
	return r, 6
}

// codeUnit returns the value of the \uXXXX that starts text, or 0.
func codeUnit(text []byte) rune {
	var unit [2]byte
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0
	}
	if _, err := hex.Decode(unit[:], text[2:6]); err != nil {
		return 0
	}
	return rune(unit[0])<<8 | rune(unit[1])
}
