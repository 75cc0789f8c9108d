package label

import (
	"slices"

	pb "example.com/interlock/proto/interlock/v1"
)

// A Set is labels with different names, in the order in which they were given. It only grows,
// and never in place, so a reply or a record can share it.
type Set []*pb.Label

// Lacks reports whether a label would add to the set: its name is new, or it ends a doubt.
func (s Set) Lacks(name string, inDoubt bool) bool {
	i := s.index(name)
	return i < 0 || s[i].InDoubt && !inDoubt
}

func (s Set) index(name string) int {
	return slices.IndexFunc(s, func(l *pb.Label) bool { return l.Name == name })
}

// With returns the set with those of some labels that it lacks.
func (s Set) With(labels ...*pb.Label) Set {
	for _, l := range labels {
		switch i := s.index(l.Name); {
		case i < 0:
			s = append(slices.Clip(s), l)
		case s.Lacks(l.Name, l.InDoubt):
			s = slices.Clone(s)
			s[i] = l
		}
	}
	return s
}

// InDoubt returns the names of the labels that were only given to be safe.
func (s Set) InDoubt() []string {
	var names []string
	for _, l := range s {
		if l.InDoubt {
			names = append(names, l.Name)
		}
	}
	return names
}

// Names returns the names of the labels, in their order.
func (s Set) Names() []string {
	var names []string
	for _, l := range s {
		names = append(names, l.Name)
	}
	return names
}
