package evals

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"

	"example.com/interlock/internal/redact"
)

// redactionMark finds what stands for a redacted value: its kind, and any digest.
var redactionMark = regexp.MustCompile(`\[REDACTED:([\w-]+)(:[0-9a-f]{32})?\]`)

const standInsNotice = "# What was redacted cannot be restored (%s), so this has a stand-in for each value.\n"

// standIns puts values in the place of the marks in a case, so that its rules and schemas find
// the kinds that they found in the run. Values that were known to be equal still are.
type standIns struct {
	isNeeded bool           // whether the run's pack may have redacted
	numbers  map[string]int // by mark
	kinds    []string
}

// fill replaces the marks in the text of one key of a case. In a proposal, one with no digest is
// the model's own, which repeats what it was shown.
func (s *standIns) fill(key, text string) string {
	isProposal := key == "proposal" || key == "task"
	isEvidence := slices.Contains([]string{"incident", "evidence", "result", "note"}, key)
	if !s.isNeeded || !isProposal && !isEvidence {
		return text
	}
	return redactionMark.ReplaceAllStringFunc(text, func(mark string) string {
		parts := redactionMark.FindStringSubmatch(mark)
		kind, digest := parts[1], parts[2]
		if isProposal && digest == "" {
			return mark
		}
		s.kinds = asSet(append(s.kinds, kind))
		return standIn(kind, s.numberOf(mark))
	})
}

func (s *standIns) numberOf(mark string) int {
	if s.numbers == nil {
		s.numbers = map[string]int{}
	}
	if s.numbers[mark] == 0 {
		s.numbers[mark] = len(s.numbers) + 1
	}
	return s.numbers[mark]
}

// standIn returns the nth value of a kind. Where none can be made up it is a mark with a digest,
// which holds takes for one.
func standIn(kind string, n int) string {
	switch kind {
	case redact.Card:
		return withLuhnDigit(fmt.Sprintf("411111%09d", n))
	case redact.IBAN:
		return germanIBAN(fmt.Sprintf("99999999%010d", n))
	}
	return fmt.Sprintf("[REDACTED:%s:%032x]", kind, n)
}

func withLuhnDigit(digits string) string {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 0 {
			d = d*2%10 + d*2/10
		}
		sum += d
	}
	return fmt.Sprint(digits, (10-sum%10)%10)
}

func germanIBAN(account string) string {
	const countryAsDigits = "131400" // D is 13 and E is 14, and the check digits count as 00
	n, _ := new(big.Int).SetString(account+countryAsDigits, 10)
	return fmt.Sprintf("DE%02d%s", 98-n.Mod(n, big.NewInt(97)).Int64(), account)
}
