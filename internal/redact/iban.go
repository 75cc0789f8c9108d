package redact

import (
	"strings"

	"example.com/interlock/internal/redact/checkdigit"
)

// Each country of the IBAN registry (release 101) with the length of its IBANs, by whether
// the account's part may hold letters.
const (
	numericCountries = `
		AE23 AT20 BA20 BE16 BI27 CR22 CZ24 DE22 DJ27 DK18 EE20 EG29 ES24 FI18 FO18 GL18 HR21
		HU28 IL23 IS26 LT20 LY25 ME22 MN20 MR27 NO15 PL28 PT25 RS22 SD18 SE24 SI19 SK24 SO23
		ST25 TL23 TN24 VA22 XK20`
	letteredCountries = `
		AD24 AL28 AZ28 BG22 BH22 BR29 BY28 CH21 CY28 DO28 FK18 FR27 GB22 GE22 GI23 GR27 GT28
		HN28 IE22 IQ23 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LU20 LV21 MC27 MD24 MK19 MT31 MU30
		NI28 NL18 OM23 PK24 PS29 QA29 RO24 RU33 SA24 SC31 SM27 SV28 TR26 UA29 VG24 YE30`
)

const maxIBAN = 34

type ibanFormat struct {
	length  uint8
	letters bool
}

var ibanFormats = func() (formats [26][26]ibanFormat) {
	for code := range strings.FieldsSeq(numericCountries + letteredCountries) {
		formats[code[0]-'A'][code[1]-'A'] = ibanFormat{
			length:  (code[2]-'0')*10 + code[3] - '0',
			letters: strings.Contains(letteredCountries, code),
		}
	}
	return formats
}()

// ibanAt reads the IBAN whose check digits start at i.
func ibanAt(text string, i int) (Match, bool) {
	start := i - 2
	if at(text, i-1) == ' ' && upper.has(at(text, i-2)) {
		start-- // "DE 89". In lower case it would be prose: "at 12", "is 30".
	}
	if !letters.has(at(text, start)) || !letters.has(text[start+1]) || !digits.has(at(text, i+1)) {
		return Match{}, false
	}
	format := ibanFormats[toUpper(text[start])-'A'][toUpper(text[start+1])-'A']
	if format.length == 0 {
		return Match{}, false
	}
	if !startsWord(text, start) && !strings.EqualFold(text[max(start-4, 0):start], "iban") {
		return Match{}, false
	}
	var buffer [maxIBAN]byte
	iban := append(buffer[:0], toUpper(text[start]), toUpper(text[start+1]))
	end, wrapped, digitCount := i, false, 0
	var seen class
	for len(iban) < int(format.length) {
		next, kind := separatorAt(text, end)
		c := at(text, next)
		allowed := digits.has(c) || format.letters && letters.has(c)
		if !allowed || wrapped && kind == lineBreak {
			return Match{}, false
		}
		wrapped = wrapped || kind == lineBreak
		seen |= classes[c]
		if digits.has(c) {
			digitCount++
		}
		iban, end = append(iban, toUpper(c)), next+1
	}
	// Words and base64 have few digits, or letters of both cases. A phone may capitalize a group.
	mixedCase := seen&letters == letters && end-start == len(iban)
	if digitCount < len(iban)/3 || mixedCase || !checkdigit.IBAN(iban) {
		return Match{}, false
	}
	if !endsIBAN(text, end) || insideUUID(text, start) {
		return Match{}, false
	}
	return Match{start, end, IBAN, string(iban)}, true
}

// endsIBAN lets a word such as BIC be glued to the last digit.
func endsIBAN(text string, end int) bool {
	if letters.has(at(text, end)) {
		return digits.has(text[end-1]) && !moreHex(text, end, +1)
	}
	return !digits.has(at(text, end))
}
