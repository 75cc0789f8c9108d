package redact

import "strings"

const puttyStart, puttyEnd = "PuTTY-User-Key-File-", "Private-MAC: "

// keyHeaders start the lines of a key that are not base64.
var keyHeaders = []string{
	"Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Charset:", "Hash:", "Subject:",
	"Encryption:", "Public-Lines:", "Private-Lines:", "Key-Derivation:", "Argon2-",
}

const (
	maxLabel    = 48  // of the words between BEGIN or END and the dashes
	maxHeader   = 160 // of a header's line
	maxKeyGap   = 600 // bytes with no base64, after which a key is over
	fullLine    = 60  // keys are wrapped at 64, 70 or 76
	longRun     = 40
	shortestRun = 16
)

// armouredKeyAt reads the PEM, OpenSSH or PGP key whose BEGIN line says PRIVATE KEY at i.
func armouredKeyAt(text string, i int) span {
	from := max(i-maxLabel, 0)
	begin := strings.LastIndex(text[from:i], "BEGIN ")
	body := skipLabel(text, i)
	if begin < 0 || body == i {
		return span{}
	}
	start := from + begin
	if skipLabel(text, start) != body {
		return span{}
	}
	if at(text, start-1) == ' ' && at(text, start-2) == '-' { // "---- BEGIN SSH2"
		start--
	}
	for n := 0; n < 5 && at(text, start-1) == '-'; n++ {
		start--
	}
	return readKey(text, start, body)
}

// skipLabel returns the end of words in capitals and the dashes after them, or i if there are
// no dashes.
func skipLabel(text string, i int) int {
	end := i
	for end-i < maxLabel && ((upper | digits).has(at(text, end)) || at(text, end) == ' ') {
		end++
	}
	if !strings.HasPrefix(text[end:], "---") {
		return i
	}
	return hyphen.skip(clip(text, end, 5), end)
}

func puttyKeyAt(text string, start int) span {
	version := start + len(puttyStart)
	if !digits.has(at(text, version)) || at(text, version+1) != ':' {
		return span{}
	}
	return readKey(text, start, lineEnd(text, version))
}

// readKey walks the runs of base64 after a key's first line. Whatever stands between them is
// passed over, so a key may be indented, quoted, commented out or numbered. With no END line,
// the key ends with the last run that surely belongs to it; a mention has none.
func readKey(text string, start, i int) span {
	var body keyBody
	for lastSeen := i; i < len(text) && i-lastSeen < maxKeyGap; {
		if width := lineBreakAt(text, i); width > 0 {
			body.breaks++
			i += width
			continue
		}
		if text[i] == '\\' && at(text, i+1) == 't' {
			i += 2
			continue
		}
		end, length := skipEncoded(base64Std, text, i)
		if length == 0 {
			i++
			continue
		}
		if last := keyEndAt(text, i); last > i && (body.likely || body.end > 0) {
			return span{start: start, end: last, searched: last}
		}
		run := text[i:end]
		if run == "BEGIN" || run == "END" || run == "PuTTY" || startsMark(text, i-1) {
			break
		}
		if isKeyHeader(text[i:]) {
			i = lineEnd(text, i)
			continue
		}
		body.add(text, i, end)
		if length >= longRun || body.end == end {
			lastSeen = end
		}
		i = end
	}
	// Another key may start in the last stretch, on a line that was skipped as a header.
	return span{start: start, end: max(start, body.end), searched: i - maxKeyGap}
}

// keyBody is what has been read of a key.
type keyBody struct {
	end    int  // of the last run that surely belongs to it
	full   bool // that run filled its line, so another may follow
	likely bool // there is enough for a key, should an END line follow
	// Since end:
	words, breaks int
}

func (b *keyBody) add(text string, start, end int) {
	run := text[start:end]
	if classesOf(run)&letters == 0 {
		return // a line's number, a rule, or the plus that joins two strings
	}
	endsLine := end == len(text) || lineBreakAt(text, end) > 0
	cutOff := oneOf(".\"'[\xe2", at(text, end)) || strings.HasPrefix(text[end:], " [") ||
		strings.HasPrefix(text[end:], " (") || strings.HasPrefix(text[end:], " ..")
	next := b.words == 0
	sure := next && len(run) >= shortestRun && (isRandom(run) || len(run) >= fullLine) ||
		next && b.full && b.breaks == 1 && (endsLine || cutOff) ||
		len(run) >= fullLine && b.breaks <= 2 && isRandom(run) // after a log's or grep's prefix
	if sure {
		*b = keyBody{end: end, full: len(run) >= fullLine && text[end-1] != '='}
		return
	}
	alone := next && b.breaks > 0 && (endsLine || cutOff) && !oneOf("%${<[:", at(text, start-1))
	b.likely = b.likely || alone || len(run) >= longRun && isRandom(run)
	if !alone {
		b.words++
	}
}

// isRandom tells base64 from a name or a path, which have few capitals and digits.
func isRandom(run string) bool {
	capitals := 0
	for i := range len(run) {
		if (upper | digits).has(run[i]) {
			capitals++
		}
	}
	return capitals*4 > len(run) && classesOf(run)&upper != 0
}

// keyEndAt returns the end of a key's last line if its words start at i, or else i.
func keyEndAt(text string, i int) int {
	if strings.HasPrefix(text[i:], puttyEnd) {
		return hex.skip(text, i+len(puttyEnd))
	}
	if strings.HasPrefix(text[i:], "END ") {
		return skipLabel(text, i)
	}
	return i
}

func isKeyHeader(text string) bool {
	for _, header := range keyHeaders {
		if strings.HasPrefix(text, header) {
			return true
		}
	}
	return false
}

// lineBreakAt returns the width of the line break at i, escaped or not, or zero.
func lineBreakAt(text string, i int) int {
	if !oneOf("\r\n\\", at(text, i)) {
		return 0
	}
	for _, lineBreak := range [...]string{"\n", "\r\n", "\r", `\n`, `\r\n`, `\\n`, `\\r\\n`} {
		if strings.HasPrefix(text[i:], lineBreak) {
			return len(lineBreak)
		}
	}
	return 0
}

func lineEnd(text string, i int) int {
	limit := len(clip(text, i, maxHeader))
	for i < limit && lineBreakAt(text, i) == 0 && !startsMark(text, i) {
		i++
	}
	return i
}
