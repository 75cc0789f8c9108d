package tally

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestPropertyParseIsExactAtAnyLength(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[0-9]{1,20}(\.[0-9]{1,20})?|9{17,20}|9\.9{15,18}`).Draw(t, "text")
		want, _ := new(big.Rat).SetString(text)
		if got, ok := Parse(text); !ok || got.Cmp(want) != 0 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
