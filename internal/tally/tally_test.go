package tally

import (
	"encoding/hex"
	"math/big"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

type charge struct {
	at     time.Time
	amount *big.Rat
}

func sumAfter(charges []charge, start time.Time) *big.Rat {
	sum := new(big.Rat)
	for _, c := range charges {
		if c.at.After(start) {
			sum.Add(sum, c.amount)
		}
	}
	return sum
}

func TestPropertyATallyErrsOnlyUpwardsAndByAHundredthOfItsWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		window := rapid.SampledFrom([]time.Duration{time.Second, time.Hour, MaxWindow}).Draw(t, "window")
		now, counted := epoch, Tally{}
		var charges []charge
		for range rapid.IntRange(1, 200).Draw(t, "charges") {
			longest := rapid.SampledFrom([]time.Duration{window / 200, window / 20, window}).Draw(t, "gap")
			now = now.Add(time.Duration(rapid.Int64Range(0, longest.Microseconds()).Draw(t, "µs")) * 1000)

			used := counted.Used(now, window)
			exact := sumAfter(charges, now.Add(-window))
			most := sumAfter(charges, now.Add(-window-window/100))
			if used.Cmp(exact) < 0 || used.Cmp(most) > 0 {
				t.Fatalf("used %v, not from %v to %v", used, exact, most)
			}
			longer := min(7*window, MaxWindow)
			if counted.Used(now, longer).Cmp(sumAfter(charges, now.Add(-longer))) < 0 {
				t.Fatal("a longer window misses an amount")
			}

			amount := big.NewRat(rapid.Int64Range(0, 1000).Draw(t, "cents"), 100)
			charges = append(charges, charge{now, amount})
			stored, err := Decode(counted.Plus(amount, now, window).Encode())
			if err != nil {
				t.Fatal(err)
			}
			counted = stored
		}
	})
}

func TestAnAmountFromASlowerClockIsCounted(t *testing.T) {
	one := big.NewRat(1, 1)
	counted := Tally{}.Plus(one, epoch, time.Hour).Plus(one, epoch.Add(-10*time.Minute), time.Hour)
	if used := Format(counted.Used(epoch.Add(-5*time.Minute), time.Hour)); used != "2" {
		t.Errorf("used %s", used)
	}
}

func TestPlusLeavesItsTallyAlone(t *testing.T) {
	one := big.NewRat(1, 1)
	before := Tally{}.Plus(one, epoch, time.Hour)
	before.Plus(one, epoch, time.Hour)
	before.Plus(one, epoch.Add(time.Minute), time.Hour)
	if used := Format(before.Used(epoch, time.Hour)); used != "1" {
		t.Errorf("used %s", used)
	}
}

func TestATallyStaysSmall(t *testing.T) {
	counted := Tally{}
	for i := range 50_000 {
		counted = counted.Plus(big.NewRat(1, 10), epoch.Add(time.Duration(i)*20*time.Second), time.Hour)
	}
	if n := len(counted.slots); n > 150 {
		t.Errorf("%d slots", n)
	}
}

func TestFallsTo(t *testing.T) {
	counted := Tally{}
	for i := range 3 {
		counted = counted.Plus(big.NewRat(10, 1), epoch.Add(time.Duration(i)*time.Minute), time.Hour)
	}
	for most, want := range map[int64]time.Time{
		29: epoch.Add(60 * time.Minute),
		20: epoch.Add(60 * time.Minute),
		19: epoch.Add(61 * time.Minute),
		0:  epoch.Add(62 * time.Minute),
		-1: {},
	} {
		if got := counted.FallsTo(big.NewRat(most, 1), time.Hour); !got.Equal(want) {
			t.Errorf("falls to %d at %v, not %v", most, got, want)
		}
	}
}

func TestTheStoredFormIsFixed(t *testing.T) {
	const want = "01" + "0006ba1694472000" + "0006ba1694472000" + "302e3520"
	data := Tally{}.Plus(big.NewRat(1, 2), epoch, time.Hour).Encode()
	if got := hex.EncodeToString(data); got != want {
		t.Errorf("got %s", got)
	}
	for cut := range len(data) {
		if _, err := Decode(data[:cut]); err == nil && cut != 1 {
			t.Errorf("%d of its bytes decode", cut)
		}
	}
}
