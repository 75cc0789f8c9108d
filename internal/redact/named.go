package redact

import "strings"

// namedValue is a credential that has no prefix, and is known by the name before it.
type namedValue struct {
	names string // in lower case and with no separators; spaces stand between them
	read  func(text string, i int) span
}

var namedValues = []namedValue{
	{"authorization", authorizationAt},
	{"secretaccesskey awssecretkey awssecret", awsSecretAt},
	{"accountkey sharedaccesskey", azureKeyAt},
	{"sessiontoken securitytoken accesstoken refreshtoken authtoken apitoken privatetoken " +
		"apikey clientsecret secretkey", randomTokenAt},
}

// nameEnd returns the end of name if it starts at i, or zero. Case makes no difference, nor
// does a space, hyphen or underscore between words.
func nameEnd(text string, i int, name string) int {
	for n := range len(name) {
		c := at(text, i)
		if n > 0 && (c == '_' || c == '-' || c == ' ') {
			i++
			c = at(text, i)
		}
		if c|0x20 != name[n] {
			return 0
		}
		i++
	}
	return i
}

// after reads the value of a name that ends at i, past whatever assigns it in a header, a
// shell, JSON, YAML, XML or code.
func (v *namedValue) after(text string, i int) span {
	const maxAssignment = 48
	if i == 0 {
		return span{}
	}
	start := i
	if strings.HasPrefix(text[start:], " [None]") { // the prompt of "aws configure"
		start += len(" [None]")
	}
	for start-i < maxAssignment && oneOf(" \t\"'`\\:=>,[]", at(text, start)) {
		if text[start] == '\\' && !oneOf(`\"'`, at(text, start+1)) {
			break
		}
		start++
	}
	if start == i {
		return span{}
	}
	s := v.read(text, start)
	// In prose, as in "the authorization token expired", nothing assigns.
	prose := strings.TrimLeft(text[i:start], " ") == "" && classesOf(text[s.start:s.end])&^hexLetters == lower
	if s.start == s.end || prose || startsMark(text, start-1) || endsMark(text, start) {
		return span{}
	}
	return s
}

// appendFieldValue adds the credential that text starts with, if the field's name ends in one
// of namedValues.
func appendFieldValue(found []Match, field, text string) []Match {
	index := cues()
	for i := index.next(field, 0); i < len(field); i = index.next(field, i+1) {
		for _, c := range index.buckets[index.slots[slotAt(field, i)]-1] {
			if c.name != nil && nameEnd(field, i, c.text) == len(field) {
				start := len(text) - len(strings.TrimLeft(text, " \t"))
				return appendSpan(found, text, c.name.read(text, start))
			}
		}
	}
	return found
}

// skipEncoded returns the end of a run of c and its length, in which each of JSON's escapes of
// base64's signs counts as one.
func skipEncoded(c class, text string, i int) (end, length int) {
	for {
		end = c.skip(text, i)
		length += end - i
		if at(text, end) != '\\' {
			return end, length
		}
		switch escape := clip(text, end, 6)[end:]; {
		case strings.HasPrefix(escape, `\/`):
			i = end + 2
		case strings.EqualFold(escape, `\u002b`), strings.EqualFold(escape, `\u003d`):
			i = end + 6
		default:
			return end, length
		}
		length++
	}
}

func awsSecretAt(text string, start int) span {
	const secretLength = 40
	end, length := skipEncoded(alphanumeric|plusSlash, clip(text, start, 3*secretLength), start)
	if length != secretLength || oneOf("_(", at(text, end)) {
		return span{}
	}
	return span{start: start, end: end}
}

// awsSecretAfter reads the secret that follows a key's ID in a CSV file or a list of arguments.
func awsSecretAfter(text string, i int) span {
	start := i
	for start-i < 8 && oneOf(" \t\r\n,:;|\"'", at(text, start)) {
		start++
	}
	s := awsSecretAt(text, start)
	if classesOf(text[s.start:s.end])&letters != letters {
		return span{}
	}
	return s
}

func azureKeyAt(text string, start int) span {
	const shortest, longest = 44, 88
	end, length := skipEncoded(base64Std, clip(text, start, 3*longest), start)
	if length < shortest || length > longest || text[end-1] != '=' {
		return span{}
	}
	return span{start: start, end: end}
}

// randomTokenAt reads a long token in which digits and letters alternate, as they do not in
// the name of a variable or a file.
func randomTokenAt(text string, start int) span {
	const shortest, sample, minSwitches = 16, 64, 4
	end, length := skipEncoded(anyToken, clip(text, start, sample), start)
	switches := 0
	for i := start + 1; i < end; i++ {
		pair := classes[text[i-1]] | classes[text[i]]
		if pair&digits != 0 && pair&letters != 0 {
			switches++
		}
	}
	if length < shortest || switches < minSwitches || at(text, end) == '(' {
		return span{}
	}
	end, _ = skipEncoded(anyToken, text, start)
	return span{start: start, end: trimDots(text, end)}
}
