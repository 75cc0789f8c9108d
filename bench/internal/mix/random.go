package mix

import (
	"math"
	"math/rand/v2"
)

// random makes every choice that varies the inputs.
type random struct{ *rand.Rand }

func pick[T any](r random, from ...T) T { return from[r.IntN(len(from))] }

func (r random) chance(p float64) bool { return r.Float64() < p }

// between returns a number as a sensor would report it.
func (r random) between(low, high float64) float64 {
	return tenths(low + r.Float64()*(high-low))
}

func tenths(x float64) float64 { return math.Round(x*10) / 10 }
