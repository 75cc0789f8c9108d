package screen

// A mark says what came between a letter and the one before it.
type mark = cell

const (
	edge   mark = 1 << (letterBits + iota) // a word may begin or end here
	clause                                 // punctuation after which a command could begin
	closer                                 // > or ]
	colon
	opener // < or [
	fence  // <| or <<
	line
	stop // the end of a sentence or a paragraph
	quote
	joint // what joins the parts of a name: a_b, a.b or aB
	code  // what prose does not have: a=b, a(b, a[b, a<B or {b

	allMarks = ^mark(1<<letterBits - 1)
)

// punctuation returns the marks that c leaves, and those before it that it undoes.
func punctuation(prev, c byte) (add, drop mark) {
	switch c {
	case ' ':
		if prev == '.' {
			return stop, joint
		}
		if isDigit(prev) || prev == '-' { // a timestamp, a dash or a bullet
			return clause, joint
		}
		return 0, joint
	case '\n', '\r':
		if prev == '.' || prev == '\n' {
			return stop | line | clause, joint | code
		}
		return line | clause, joint | code
	case ':':
		return colon | clause, 0
	case '>': // what follows <p id="a"> is not in a string
		return closer | clause, quote
	case ']':
		return closer | clause, 0
	case '<', '[', '|', '/':
		return bracket(prev, c)
	case '"', '\'', '`': // a string may hold prose, and ["a"] is no tag
		return quote | clause, opener | code
	case '(':
		if isLetter(prev) || prev == ']' {
			return code | clause, 0
		}
		return clause, 0
	case '=', '{':
		return code | clause, 0
	case '_':
		return joint, 0
	case '.':
		return joint | clause, 0
	case ',', ')':
		if prev == ']' { // a list, and no tag
			return clause, closer
		}
		return clause, 0
	case ';', '!', '?', '}', '*', '#', '\t':
		return clause, 0
	}
	return 0, 0
}

// bracket is punctuation for the bytes that may open a tag.
func bracket(prev, c byte) (add, drop mark) {
	switch {
	case c == '/' && prev == '<':
		return 0, code
	case c == '/':
		return 0, 0
	case prev == '<':
		return opener | fence | clause, code
	case c == '|':
		return clause, 0
	case prev == '.' && c == '<': // as before </p>
		return stop | opener | clause, 0
	case isLetter(prev):
		return opener | code | clause, 0
	}
	return opener | clause, 0
}
