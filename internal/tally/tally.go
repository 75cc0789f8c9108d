// Package tally adds up amounts within a sliding window, exactly, in a space that does not grow
// with their number. A run's sums and a pack's budgets are both tallies. It has no clock.
//
// Amounts that came close together share a slot, which stays in the window for as long as the
// last of them does. So a tally errs only towards counting an amount for too long.
package tally

import (
	"math/big"
	"slices"
	"time"
)

// Forever is the window of a tally from which nothing leaves.
const Forever time.Duration = 0

// MaxWindow is the longest window but that.
const MaxWindow = 366 * 24 * time.Hour

const (
	// slotsInWindow makes a hundredth of a window the most that an amount can overstay.
	slotsInWindow = 100
	// Slots that have left the window are kept, in case a later revision has a longer one. They
	// merge for as long as they span no more than this part of their age.
	oldSlotsInAge = 4
)

// A Tally is a value that no method changes. The zero value has counted nothing.
type Tally struct {
	slots []slot // oldest first
}

type slot struct {
	first, last int64 // the times of its amounts, in microseconds
	// total is that of this slot and all before it, so any window takes one subtraction.
	total string
}

// Plus returns the tally with an amount, which must not be negative, added at a time.
func (t Tally) Plus(amount *big.Rat, at time.Time, window time.Duration) Tally {
	if amount.Sign() == 0 {
		return t
	}
	now, width := at.UnixMicro(), window.Microseconds()/slotsInWindow
	total := t.totalOf(len(t.slots))
	added := slot{first: now, last: now, total: Format(total.Add(total, amount))}

	// A time before the newest slot's comes from another replica, or from a slower call.
	if n := len(t.slots) - 1; n >= 0 {
		newest := t.slots[n]
		if window == Forever || now <= newest.last || now-newest.first < width {
			added.first, added.last = newest.first, max(newest.last, now)
			return Tally{append(t.slots[:n:n], added)}
		}
	}
	return Tally{append(t.compacted(at, window), added)}
}

// compacted returns a copy of the slots, in which those that have left the window are fewer.
func (t Tally) compacted(now time.Time, window time.Duration) []slot {
	gone := t.countGone(now, window)
	slots := make([]slot, 0, len(t.slots)+1)
	for _, s := range t.slots[:gone] {
		age := now.UnixMicro() - s.last
		n := len(slots) - 1
		if n >= 0 && (s.last-slots[n].first <= age/oldSlotsInAge || age >= MaxWindow.Microseconds()) {
			slots[n].last, slots[n].total = s.last, s.total
		} else {
			slots = append(slots, s)
		}
	}
	return append(slots, t.slots[gone:]...)
}

// countGone returns how many slots have left the window that ends now.
func (t Tally) countGone(now time.Time, window time.Duration) int {
	if window == Forever {
		return 0
	}
	start := now.Add(-window).UnixMicro()
	if i := slices.IndexFunc(t.slots, func(s slot) bool { return s.last > start }); i >= 0 {
		return i
	}
	return len(t.slots)
}

// totalOf returns the total of the first n slots.
func (t Tally) totalOf(n int) *big.Rat {
	if n == 0 {
		return new(big.Rat)
	}
	total, _ := Parse(t.slots[n-1].total) // Format wrote it, or Decode has checked it
	return total
}

// Used returns what lies within the window that ends now.
func (t Tally) Used(now time.Time, window time.Duration) *big.Rat {
	used := t.totalOf(len(t.slots))
	return used.Sub(used, t.totalOf(t.countGone(now, window)))
}

// FallsTo returns when no more than most will be left in the window, if nothing is added. That
// is the zero time for never, and a time that has passed if it is so already.
func (t Tally) FallsTo(most *big.Rat, window time.Duration) time.Time {
	if window == Forever || most.Sign() < 0 || len(t.slots) == 0 {
		return time.Time{}
	}
	mustLeave := t.totalOf(len(t.slots))
	mustLeave.Sub(mustLeave, most)
	i, _ := slices.BinarySearchFunc(t.slots, mustLeave, func(s slot, wanted *big.Rat) int {
		total, _ := Parse(s.total)
		return total.Cmp(wanted)
	})
	return time.UnixMicro(t.slots[min(i, len(t.slots)-1)].last).UTC().Add(window)
}

// NextFall returns when the oldest amount in the window leaves it, or the zero time for never.
func (t Tally) NextFall(now time.Time, window time.Duration) time.Time {
	gone := t.countGone(now, window)
	if window == Forever || gone == len(t.slots) {
		return time.Time{}
	}
	return time.UnixMicro(t.slots[gone].last).UTC().Add(window)
}

// Last returns the time of the latest amount, or the zero time if there is none.
func (t Tally) Last() time.Time {
	if len(t.slots) == 0 {
		return time.Time{}
	}
	return time.UnixMicro(t.slots[len(t.slots)-1].last).UTC()
}

// Fits reports whether an amount keeps what is used within a limit.
func Fits(used, amount, limit *big.Rat) bool {
	return new(big.Rat).Add(used, amount).Cmp(limit) <= 0
}
