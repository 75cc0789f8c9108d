package redact

import (
	"strings"
	"testing"
)

// A new row may be hidden by an earlier one, or overflow the index.
func TestEveryShapeIsFoundWhole(t *testing.T) {
	f := New([]string{Credential})
	for _, shape := range tokenShapes {
		alphabet := strings.Map(func(r rune) rune {
			if shape.body.has(byte(r)) {
				return r
			}
			return -1
		}, "7aF")
		for prefix := range strings.FieldsSeq(shape.prefixes) {
			token := prefix + strings.Repeat(alphabet, shape.min)[:shape.min]
			if got := f.Find("is " + token + "."); len(got) != 1 || got[0].Value != token {
				t.Errorf("%s: got %v", prefix, got)
			}
			if got := f.Find(token[:len(prefix)+shape.min/2]); got != nil {
				t.Errorf("half of %s: got %v", prefix, got)
			}
		}
	}
}
