package requestid

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
)

func TestAnIDIsAUUIDv7OfThePresentThatSortsAfterEarlierOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		last := ""
		for range 300 { // enough for the lowest byte of the time to carry
			time.Sleep(time.Millisecond)
			id := New()
			parsed, err := uuid.Parse(id)
			if err != nil || parsed.Version() != 7 || parsed.Variant() != uuid.RFC4122 {
				t.Fatalf("%s is not a UUIDv7: %v", id, err)
			}
			if at := time.Unix(parsed.Time().UnixTime()); !at.Equal(time.Now()) {
				t.Fatalf("%s is of %v, and it is %v", id, at, time.Now())
			}
			if id <= last {
				t.Fatalf("%s came after %s", id, last)
			}
			last = id
		}
	})
}

func TestIDsOfOneInstantDifferIn74Bits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := uuid.MustParse(New())
		var varied uuid.UUID
		for range 200 {
			for i, b := range uuid.MustParse(New()) {
				varied[i] |= b ^ first[i]
			}
		}
		if got, want := varied.String(), "00000000-0000-0fff-3fff-ffffffffffff"; got != want {
			t.Errorf("the bits that vary are %s, want %s", got, want)
		}
	})
}
