package mix

import (
	"math"
	"math/rand/v2"
)

// dice make every choice that varies the inputs.
type dice struct{ *rand.Rand }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func (d dice) chance(p float64) bool { return d.Float64() < p }

// between returns a number as a sensor would report it.
func (d dice) between(low, high float64) float64 { return tenths(low + d.Float64()*(high-low)) }

func tenths(x float64) float64 { return math.Round(x*10) / 10 }
