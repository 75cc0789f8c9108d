package logs

import (
	"bytes"
	"encoding/hex"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// appendReadable appends text, undoing in its JSON records the escapes that
// JSON does not require, and dropping escaped colour codes, as Docker's logs have
// them. A record stays one line, and means what it meant.
func appendReadable(dst, text []byte) []byte {
	for line := range bytes.Lines(text) {
		isRecord := bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte{'{'})
		if isRecord {
			dst = appendReadableRecord(dst, line)
		} else {
			dst = append(dst, line...)
		}
	}
	return dst
}

func appendReadableRecord(dst, line []byte) []byte {
	for {
		i := bytes.IndexByte(line, '\\')
		if i < 0 || i == len(line)-1 {
			return append(dst, line...)
		}
		dst = append(dst, line[:i]...)
		line = line[i:]
		if size := escapedCodeSize(line); size > 0 {
			line = line[size:]
			continue
		}
		if r, size := unescape(line); size > 0 {
			dst = utf8.AppendRune(dst, r)
			line = line[size:]
			continue
		}
		dst = append(dst, line[:2]...) // both, lest \\ seem to start an escape
		line = line[2:]
	}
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
		r = utf16.DecodeRune(r, codeUnit(text[6:]))
		if r != unicode.ReplacementChar {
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
