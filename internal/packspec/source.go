package packspec

import (
	"maps"
	"slices"
	"strings"
)

// The trust of a source, or of a map's keys. Conditions may read what is trusted.
const (
	Trusted   = "trusted"
	Untrusted = "untrusted"
)

// A Source is a declared supplier of evidence.
type Source struct {
	Written
	Description string   `json:"description,omitzero"`
	Trust       string   `json:"trust"`
	IDs         string   `json:"ids,omitzero"`
	Labels      []Label  `json:"labels,omitzero"`
	Metrics     []string `json:"metrics,omitzero"`
	Key         []string `json:"key,omitzero"`
	Payload     *Payload `json:"payload,omitzero"`
	Fields      Fields   `json:"fields,omitzero"`

	// MapKey is the field that gets an entry's key, if the source's results are maps.
	MapKey string `json:"map_key,omitzero"`
	// TrustedWhen is a condition on one event. One that fails it is as an untrusted source's.
	TrustedWhen string `json:"trusted_when,omitzero"`
	// TrustedText are the paths of the free text that, in a trusted event, no outsider wrote.
	// It is still no origin, and no condition reads it, but it is not untrusted text.
	TrustedText []string `json:"trusted_text,omitzero"`
}

// IsTrusted reports whether the source vouches for its fields, free text aside. With
// TrustedWhen, it may have untrusted events as well.
func (s *Source) IsTrusted() bool { return s.Trust == Trusted }

// HasDigestIDs reports whether a result of the source is named by its content.
func (s *Source) HasDigestIDs() bool { return s.IDs == "digest" }

// A Leaf is a field, at any depth, that is not nested. A map has its keys and its values, or
// only its keys if those are untrusted.
type Leaf struct {
	// Names lead to it. The elements of a list have none of their own.
	Names []string
	Type  FieldType
}

// Path is the leaf as a pack refers to it.
func (l Leaf) Path() string { return strings.Join(l.Names, ".") }

// Leaves returns those of the source's fields, in order.
func (s *Source) Leaves() []Leaf {
	return appendLeaves(nil, nil, FieldType{Kind: Object, Fields: s.Fields})
}

func appendLeaves(leaves []Leaf, names []string, t FieldType) []Leaf {
	switch t.Kind {
	case List:
		return appendLeaves(leaves, names, *t.Element)
	case Object, Map:
		if t.HasUntrustedKeys() {
			return appendLeaves(leaves, append(slices.Clip(names), MapKeys), t.Fields[MapKeys])
		}
		for _, name := range Names(t.Fields) {
			leaves = appendLeaves(leaves, append(slices.Clip(names), name), t.Fields[name])
		}
		return leaves
	}
	return append(leaves, Leaf{names, t})
}

// WithKind returns a copy of t in which the leaf that names lead to is of another kind.
func (t FieldType) WithKind(names []string, kind string) FieldType {
	switch t.Kind {
	case List:
		element := t.Element.WithKind(names, kind)
		t.Element = &element
	case Object, Map:
		t.Fields = maps.Clone(t.Fields)
		t.Fields[names[0]] = t.Fields[names[0]].WithKind(names[1:], kind)
	default:
		t.Kind = kind
	}
	return t
}

// A Payload says where a source's events are in a larger document, by paths with dots.
type Payload struct {
	Written
	Events     string `json:"events"`
	IncidentID string `json:"incident_id,omitzero"`
	Module     string `json:"module,omitzero"`
}

// HasSecrets reports whether any field or argument is a secret. What a pack redacts is kept
// as a secret is, and so counts.
func (p *Policy) HasSecrets() bool {
	if len(p.Redact) > 0 {
		return true
	}
	for _, source := range p.Sources {
		for _, t := range source.Fields {
			if t.Kind == Secret {
				return true
			}
		}
	}
	for _, action := range p.Actions {
		if len(action.Secrets) > 0 {
			return true
		}
	}
	return false
}
