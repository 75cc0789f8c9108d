package evals

import (
	"fmt"
	"slices"

	"example.com/interlock/internal/redact"
	"example.com/interlock/internal/redact/checkdigit"
)

const standInsNotice = "# What was redacted cannot be restored (%s), so this has a stand-in for each value.\n"

// standIns puts values in the place of the marks in a case, so that its rules and schemas find
// the kinds that they found in the run. Values that were known to be equal still are.
type standIns struct {
	isNeeded bool // whether the run's pack may have redacted
	numbers  map[redact.Mark]int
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
	return redact.ReplaceMarks(text, func(mark redact.Mark) string {
		if isProposal && !mark.HasDigest() {
			return mark.String()
		}
		s.kinds = asSet(append(s.kinds, mark.Kind))
		return standIn(mark.Kind, s.numberOf(mark))
	})
}

func (s *standIns) numberOf(mark redact.Mark) int {
	if s.numbers == nil {
		s.numbers = map[redact.Mark]int{}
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
		return checkdigit.WithLuhn(fmt.Sprintf("411111%09d", n))
	case redact.IBAN:
		return checkdigit.NewIBAN("DE", fmt.Sprintf("99999999%010d", n))
	}
	return redact.Mark{Kind: kind, Digest: fmt.Sprintf("%0*x", 2*redact.DigestBytes, n)}.String()
}
