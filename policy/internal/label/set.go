package label

import (
	"slices"

	pb "example.com/interlock/proto/interlock/v1"
)

// A Set is labels with different names, in the order in which they were given. It only grows,
// and never in place, so a reply or a record can share it.
type Set []*pb.Label

// Has reports whether one of the labels has a name.
func (s Set) Has(name string) bool {
	return slices.ContainsFunc(s, func(l *pb.Label) bool { return l.Name == name })
}

// With returns the set with those of some labels whose names it lacks.
func (s Set) With(labels ...*pb.Label) Set {
	for _, l := range labels {
		if !s.Has(l.Name) {
			s = append(slices.Clip(s), l)
		}
	}
	return s
}

// Names returns the names of the labels, in their order.
func (s Set) Names() []string {
	var names []string
	for _, l := range s {
		names = append(names, l.Name)
	}
	return names
}
