package redact

import (
	"bytes"
	"encoding/base64"
	"strings"
)

// The schemes of an Authorization header, by what follows them.
var (
	tokenSchemes     = strings.Fields("bearer basic token bot apikey negotiate ntlm dpop ssws oauth")
	parameterSchemes = strings.Fields("digest oauth token hawk signature aws4-hmac-sha256")
)

func isScheme(schemes []string, name string) bool {
	for _, scheme := range schemes {
		if len(scheme) == len(name) && strings.EqualFold(scheme, name) {
			return true
		}
	}
	return false
}

// authorizationAt reads an Authorization header's value. The scheme is no secret, and stays.
func authorizationAt(text string, i int) span {
	const maxScheme = 24
	schemeEnd := base64URL.skip(clip(text, i, maxScheme), i)
	scheme, start := text[i:schemeEnd], skipSpaces(text, schemeEnd)
	if start == schemeEnd {
		return randomTokenAt(text, i)
	}
	if isScheme(parameterSchemes, scheme) {
		if end := skipParameters(text, start); end > start {
			return span{start: start, end: end}
		}
	}
	if isScheme(tokenSchemes, scheme) {
		return schemeTokenAt(text, start)
	}
	if s := randomTokenAt(text, i); s.end > 0 {
		return s
	}
	return randomTokenAt(text, start)
}

func skipSpaces(text string, i int) int {
	for at(text, i) == ' ' {
		i++
	}
	return i
}

// schemeTokenAt takes anything after a known scheme but prose and a name such as YOUR_TOKEN.
func schemeTokenAt(text string, start int) span {
	const shortest, longestWord = 6, 20
	if !(base64URL | plusSlash).has(at(text, start)) {
		return span{}
	}
	end, _ := skipEncoded(anyToken, text, start)
	for oneOf(":|", at(text, end)) && alphanumeric.has(at(text, end+1)) {
		end, _ = skipEncoded(anyToken, text, end+1)
	}
	end = trimDots(text, end)
	seen := classesOf(text[start:end]) &^ hexLetters
	prose := seen == lower && end-start < longestWord && at(text, end) == ' ' &&
		lower.has(at(text, end+1))
	name := seen == upper|underscore && end-start < 2*longestWord
	if end-start < shortest || prose || name {
		return span{}
	}
	return span{start: start, end: end}
}

// skipParameters returns the end of a list such as `username="ann", response="6629fae4"`.
func skipParameters(text string, i int) (end int) {
	const maxName, maxQuoted = 32, 1024
	for end = i; ; {
		sign := word.skip(clip(text, i, maxName), i)
		if sign == i || at(text, sign) != '=' {
			return end
		}
		value := sign + 1
		quote := `"`
		if at(text, value) == '\\' {
			quote = `\"`
		}
		if rest, quoted := strings.CutPrefix(clip(text, value, maxQuoted)[value:], quote); quoted {
			length := strings.Index(rest, quote)
			if length <= 0 || strings.Contains(rest[:length], "\n") {
				return end
			}
			end = value + length + 2*len(quote)
		} else if alphanumeric.has(at(text, value)) {
			end = anyToken.skip(text, value)
			for at(text, end) == ';' && letters.has(at(text, end+1)) { // AWS's signed headers
				end = anyToken.skip(text, end+1)
			}
		} else {
			return end
		}
		if at(text, end) != ',' {
			return end
		}
		i = skipSpaces(text, end+1)
	}
}

// bareSchemeAt reads a Bearer or Basic value that has no header's name before it, and so must
// look like a secret by itself.
func bareSchemeAt(text string, i int) span {
	schemeEnd := letters.skip(text, i)
	start := skipSpaces(text, schemeEnd)
	if !startsWord(text, i) || at(text, i-1) == ':' && endsMark(text, start) {
		return span{}
	}
	if text[i:schemeEnd] != "Basic" {
		return randomTokenAt(text, start)
	}
	var encoded, decoded [256]byte
	end := base64Std.skip(clip(text, start, len(encoded)), start)
	length := copy(encoded[:], text[start:end])
	length, err := base64.StdEncoding.Decode(decoded[:], encoded[:length])
	login := decoded[:length]
	unprintable := func(r rune) bool { return r < ' ' || r > '~' }
	if err != nil || length < 4 || !bytes.ContainsRune(login, ':') ||
		bytes.ContainsFunc(login, unprintable) {
		return span{}
	}
	return span{start: start, end: base64Std.skip(text, end)}
}

// urlPasswordAt reads the password of the URL whose "://" is at i. People leave @, / and # in
// passwords unescaped, so it runs to the last @ before the host.
func urlPasswordAt(text string, i int) span {
	const userSigns = "@!$*" // a user's name may be a mail address
	colon := i + len("://")
	if text[i+1] == '\\' {
		colon = i + len(`:\/\/`)
	}
	for c := at(text, colon); c != '/' && (anyToken.has(c) || c >= 0x80 || oneOf(userSigns, c)); {
		colon++
		c = at(text, colon)
	}
	if at(text, colon) != ':' {
		return span{}
	}
	start, end := colon+1, 0
	if port := digits.skip(text, start); oneOf("/?#,;|)", at(text, port)) && port > start {
		return span{}
	}
	for i = start; at(text, i) > ' ' && !oneOf("\"`<>\\", text[i]); i++ {
		if end > 0 && oneOf("/?#,;'", text[i]) || text[i] == ':' && at(text, i+1) == '/' {
			break
		}
		if text[i] == '@' {
			end = i
		}
	}
	if end <= start || text[end-1] == '/' || isTemplate(text[start:end]) ||
		strings.HasPrefix(text[end:], "@sha256:") { // an image's tag and digest
		return span{}
	}
	return span{start: start, end: end}
}

// isTemplate reports whether a password only stands for one: ${PASS}, $PASS, {pw}, %s or ****.
func isTemplate(password string) bool {
	first, last := password[0], password[len(password)-1]
	variable := first == '$' && (upper|digits|underscore).skip(password, 1) == len(password)
	return variable || oneOf("$#{[(%", first) && oneOf("}])", last) ||
		first == '%' && len(password) == 2 || strings.Trim(password, "*.") == "" ||
		strings.Contains(password, markStart)
}
