package checkdigit_test

import (
	"testing"

	"example.com/interlock/internal/redact/checkdigit"
)

func TestTheCheckDigitsOfKnownNumbers(t *testing.T) {
	for _, want := range []string{"4111111111111111", "378282246310005", "5105105105105100"} {
		if got := checkdigit.WithLuhn(want[:len(want)-1]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, want := range []string{"DE89370400440532013000", "GB82WEST12345698765432"} {
		if got := checkdigit.NewIBAN(want[:2], want[4:]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
