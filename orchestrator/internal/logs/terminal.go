package logs

import "bytes"

const esc = 0x1b

// dropTerminalCodes removes, in place, the escape sequences that colour text, move
// the cursor or make a link. One that is cut short stays, and takes no text with it.
func dropTerminalCodes(text []byte) []byte {
	first := bytes.IndexByte(text, esc)
	if first < 0 {
		return text
	}
	kept, rest := text[:first], text[first:]
	for len(rest) > 0 { // it starts with an ESC
		rest = rest[1:]
		size := sequenceSize(rest)
		if size == 0 {
			kept = append(kept, esc)
		}
		rest = rest[size:]
		next := bytes.IndexByte(rest, esc)
		if next < 0 {
			next = len(rest)
		}
		kept = append(kept, rest[:next]...)
		rest = rest[next:]
	}
	return kept
}

// sequenceSize returns how much of the text that follows an ESC belongs to its
// sequence, or 0 if there is no whole one. ECMA-48 has more forms, such as ESC and
// a letter, but in a log those are more likely a stray ESC before a word.
func sequenceSize(text []byte) int {
	if len(text) == 0 {
		return 0
	}
	switch text[0] {
	case '[', '(': // a colour or a movement; the character set that tput resets
		return throughFinal(text)
	case ']': // a title, or the address of a link
		return throughTerminator(text)
	case '7', '8', '=', '>': // save or restore the cursor; set the keypad
		return 1
	default:
		return 0
	}
}

// throughFinal returns the offset just past the byte that ends a sequence's
// parameters, or 0 if that is no final byte.
func throughFinal(text []byte) int {
	end := 1
	for end < len(text) && ' ' <= text[end] && text[end] <= '?' {
		end++
	}
	if end == len(text) || text[end] < '@' || text[end] > '~' {
		return 0
	}
	return end + 1
}

// throughTerminator returns the offset just past the BEL or ESC \ that ends a
// string, or 0 if the line or another sequence comes first.
func throughTerminator(text []byte) int {
	end := bytes.IndexAny(text, "\a\x1b\n")
	switch {
	case end < 0:
		return 0
	case text[end] == '\a':
		return end + 1
	case bytes.HasPrefix(text[end:], []byte{esc, '\\'}):
		return end + 2
	default:
		return 0
	}
}
