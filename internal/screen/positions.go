package screen

import "math/bits"

// positions is a set that forgets all but its top 64 places. The highest member
// alone would not do: words overlap, as "an" and "any" do in spaced-out text, so
// a state may already have been reached beyond the word being read.
type positions struct {
	top  int
	bits uint64 // bit n stands for top-n
}

func (p *positions) add(at int) {
	if at > p.top {
		p.bits <<= uint(at - p.top)
		p.top = at
	}
	p.bits |= 1 << uint(p.top-at)
}

// upTo returns the highest member that is at most limit, or 0.
func (p *positions) upTo(limit int) int {
	if p.top <= limit {
		return p.top
	}
	if rest := p.bits >> uint(p.top-limit); rest != 0 {
		return limit - bits.TrailingZeros64(rest)
	}
	return 0
}
