package logs

import (
	"cmp"
	"slices"
)

// A sample keeps evenly spaced items from a stream of unknown length: all of
// them at first, then every second, every fourth, and so on. Given enough, it
// holds between size and twice as many. Unlike a random reservoir it gives the
// same answer each time, and leaves no long stretch unrepresented.
type sample[T any] struct {
	size     int
	seen     int
	halvings int
	kept     []T
}

// offer counts an item, and reports whether to keep it. Asking first saves
// building the many items that are only counted.
func (s *sample[T]) offer() bool {
	index := s.seen
	s.seen++
	strideMask := 1<<s.halvings - 1
	return s.size > 0 && index&strideMask == 0
}

func (s *sample[T]) keep(item T) {
	s.kept = append(s.kept, item)
	if len(s.kept)/2 >= s.size && len(s.kept)%2 == 1 {
		s.kept = spread(s.kept, len(s.kept)/2+1)
		s.halvings++
	}
}

// spread picks n evenly spaced items: the first, and from two on, the last.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, max(n, 0))
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/max(n-1, 1)]
	}
	return picked
}

// shareLimit thins groups to limit items in all. Each group gets an equal part, and
// what a small one cannot use goes to the larger ones.
func shareLimit[T any](groups [][]T, limit int) [][]T {
	groups = slices.Clone(spread(groups, limit))
	smallestFirst := make([]*[]T, len(groups))
	for i := range groups {
		smallestFirst[i] = &groups[i]
	}
	slices.SortStableFunc(smallestFirst, func(a, b *[]T) int {
		return cmp.Compare(len(*a), len(*b))
	})
	for i, group := range smallestFirst {
		*group = spread(*group, limit/(len(groups)-i))
		limit -= len(*group)
	}
	return groups
}
