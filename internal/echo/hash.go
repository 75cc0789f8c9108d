package echo

import (
	"iter"
	"math/bits"
)

// The hash is Rabin and Karp's, modulo a Mersenne prime. Its base comes from the key,
// so nobody can choose a text that passes for a secret.
const modulus = 1<<61 - 1

func hash(base uint64, text string) (sum uint64) {
	for i := range len(text) {
		sum = reduce(multiply(sum, base) + uint64(text[i]))
	}
	return sum
}

// hashes yields each position in text, with the hash of the width bytes that start there.
func hashes(base uint64, text string, width int) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		if len(text) < width {
			return
		}
		leading := uint64(1) // the weight of a window's first byte
		for range width - 1 {
			leading = multiply(leading, base)
		}
		sum := hash(base, text[:width])
		for start := 0; yield(start, sum) && start+width < len(text); start++ {
			sum = reduce(sum + modulus - multiply(uint64(text[start]), leading))
			sum = reduce(multiply(sum, base) + uint64(text[start+width]))
		}
	}
}

func multiply(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return reduce((high<<3 | low>>61) + low&modulus)
}

// reduce takes a number below twice the modulus.
func reduce(n uint64) uint64 {
	if n >= modulus {
		return n - modulus
	}
	return n
}
