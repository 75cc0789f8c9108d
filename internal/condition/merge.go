package condition

import "maps"

// A Clash is a place to which two declarations of a field give different kinds.
type Clash struct{ Path, Kind, OtherKind string }

// Merge returns the type that has the members of both t and other. They are declarations
// of the field at path.
func (t Type) Merge(other Type, path string) (Type, *Clash) {
	switch {
	case other.Kind == hiddenKind:
		return t, nil
	case t.Kind == hiddenKind:
		return other, nil
	case t.Kind != other.Kind:
		return t, &Clash{Path: path, Kind: t.Kind, OtherKind: other.Kind}
	}
	if t.Element != nil {
		element, clash := t.Element.Merge(*other.Element, path+"[]")
		return Type{Kind: t.Kind, Element: &element}, clash
	}
	merged := Type{Kind: t.Kind, Fields: maps.Clone(t.Fields)}
	for _, name := range other.Fields.Names() {
		member := other.Fields[name]
		if own, declared := t.Fields[name]; declared {
			both, clash := own.Merge(member, path+"."+name)
			if clash != nil {
				return t, clash
			}
			member = both
		}
		merged.Fields[name] = member
	}
	return merged, nil
}
