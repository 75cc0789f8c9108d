package redact

import (
	"math/bits"
	"strings"

	"example.com/interlock/internal/redact/checkdigit"
)

const minCard, maxCard = 13, 19

// mayStartCard cheaply rules out most runs of digits. A card's first group has three digits or
// more, unless the line ends in it.
func mayStartCard(text string, start, end int) bool {
	if end-start < 3 {
		c := at(text, end)
		return c == '\n' || c == '\r' || c == '\\'
	}
	first, second := text[start]-'0', text[start+1]-'0'
	return first > 9 || second > 9 || issuerStarts[first*10+second]
}

// grouping is how the digits of a number were written.
type grouping struct {
	length int
	cuts   uint32 // bit n is set if a separator within a line follows n digits
	wrap   uint32 // the same for the line break
	kinds  uint8  // one bit for each kind of separator in cuts
}

// cardAt reads groups of digits from start, and returns the card that some of them make.
func cardAt(text string, start int) (card Match, ok bool) {
	var number [maxCard]byte
	var g grouping
	for end := start; ; {
		digit, width := digitAt(text, end)
		if width == 0 {
			return card, ok
		}
		for ; width > 0; digit, width = digitAt(text, end) {
			if g.length == maxCard {
				return card, ok
			}
			number[g.length] = digit
			g.length++
			end += width
		}
		// After a whole card, only the end of a 19-digit one is more of it. The rest is its expiry.
		wanted := g.length >= minCard && (!ok || g.length == maxCard || g.length == 16)
		if wanted && checkdigit.Luhn(number[:g.length]) && issued(number[:g.length]) &&
			g.isCard(text, start, end) {
			card, ok = Match{start, end, Card, string(number[:g.length])}, true
		}
		next, kind := separatorAt(text, end)
		switch {
		case kind == noSeparator, kind == lineBreak && (g.wrap != 0 || ok && g.length >= 16):
			return card, ok
		case kind == lineBreak:
			g.wrap = 1 << g.length
		default:
			g.cuts |= 1 << g.length
			g.kinds |= 1 << kind
		}
		end = next
	}
}

// isCard judges a number with a card's prefix and check digit by how it is written, since one
// in ten of any numbers has the check digit.
func (g grouping) isCard(text string, start, end int) bool {
	if moreHex(text, start-1, -1) || moreHex(text, end, +1) || insideUUID(text, start) {
		return false
	}
	before := at(text, start-1)
	if before == '+' && g.length < 15 && !alphanumeric.has(at(text, start-2)) {
		return false // a telephone number
	}
	fraction := before == '.' && isFraction(text, start-1)
	if g.cuts|g.wrap == 0 {
		return !fraction
	}
	if g.kinds&(1<<dot) != 0 && (g.kinds != 1<<dot || bits.OnesCount32(g.cuts|g.wrap) < 2) {
		return false // decimals
	}
	seconds := before == ':' && digits.has(at(text, start-2))
	return g.asPrinted() || !fraction && !seconds && g.plausible() && standsApart(text, start, end)
}

// isFraction reports whether the dot at i is a decimal point: it follows a digit, or starts a
// number as in "x = .25".
func isFraction(text string, i int) bool {
	return digits.has(at(text, i-1)) || oneOf(" \t=(,-+", at(text, i-1))
}

// asPrinted reports whether the groups are those on a card: fours, or 4, 6 and the rest.
func (g grouping) asPrinted() bool {
	fours := uint32(1<<4|1<<8|1<<12|1<<16) & (1<<g.length - 1)
	matches := func(cuts uint32) bool { return g.cuts == cuts || g.cuts|g.wrap == cuts }
	return matches(fours) || g.length <= 15 && matches(1<<4|1<<10)
}

// plausible reports whether uneven groups look like one number: there are few, two or more of
// them are long, at most one is short, and they have one kind of separator.
func (g grouping) plausible() bool {
	if g.cuts == 0 {
		return true // only wrapped
	}
	if bits.OnesCount32(g.cuts) > 4 || bits.OnesCount8(g.kinds) > 1 || g.length < 15 {
		return false
	}
	long, short, last := 0, 0, 0
	for cuts := g.cuts | g.wrap | 1<<g.length; cuts != 0; cuts &= cuts - 1 {
		cut := bits.TrailingZeros32(cuts)
		if cut-last >= 4 {
			long++
		}
		if cut-last < 3 && g.wrap>>cut&1 == 0 && g.wrap>>last&1 == 0 {
			short++
		}
		last = cut
	}
	return long >= 2 && short <= 1
}

// standsApart reports whether a number is outside any row or column of numbers. There is room
// beside it for an expiry date and a security code, and no more.
func standsApart(text string, start, end int) bool {
	const reach, maxNeighbours = 24, 7
	neighbours := 0
	before := strings.TrimRight(text[max(start-reach, 0):start], " \t\r\n-.")
	for digits.has(at(before, len(before)-1)) {
		neighbours++
		before = strings.TrimRight(before[:len(before)-1], " \t\r\n-.")
	}
	after := clip(text, end, reach)
	for i := end; i < len(after) && (digits.has(after[i]) || oneOf(" \t\r\n-.", after[i])); i++ {
		if digits.has(after[i]) {
			neighbours++
		}
	}
	return neighbours <= maxNeighbours
}

// appendCard adds a card. When it directly follows another, it drops those that the end of the
// one and the start of the other happened to make.
func appendCard(cards []Match, card Match, text string) []Match {
	for i := len(cards) - 2; i >= max(len(cards)-5, 0); i-- {
		next, _ := separatorAt(text, cards[i].End)
		straddles := i > 0 && cards[i-1].End > cards[i].Start
		if next == card.Start && !straddles && cards[len(cards)-1].End <= card.End {
			return append(cards[:i+1], card)
		}
	}
	return append(cards, card)
}
