package packspec

import "strings"

// Trusted is the trust of a source that conditions may read.
const Trusted = "trusted"

// A Source is a declared supplier of evidence.
type Source struct {
	Written
	Description string               `json:"description,omitzero"`
	Trust       string               `json:"trust"`
	IDs         string               `json:"ids,omitzero"`
	Metrics     []string             `json:"metrics,omitzero"`
	Fields      map[string]FieldType `json:"fields,omitzero"`
}

// IsTrusted reports whether the source vouches for its fields, free text aside.
func (s *Source) IsTrusted() bool { return s.Trust == Trusted }

// HasDigestIDs reports whether a result of the source is named by its content.
func (s *Source) HasDigestIDs() bool { return s.IDs == "digest" }

// A FieldType is a kind of value, followed by "?" if the field is optional.
type FieldType string

// The kinds of field.
const (
	Number  = "number"
	String  = "string"
	Boolean = "boolean"
	Text    = "text"
	JSON    = "json"
	Secret  = "secret"
)

// Kind returns the type without its "?".
func (t FieldType) Kind() string { return strings.TrimSuffix(string(t), "?") }

// IsOptional reports whether the field may be absent.
func (t FieldType) IsOptional() bool { return strings.HasSuffix(string(t), "?") }

// IsFree reports whether the field holds text that its source does not vouch for.
func (t FieldType) IsFree() bool { return t.Kind() == Text || t.Kind() == JSON }

// As returns a type of another kind, which is optional if t is.
func (t FieldType) As(kind string) FieldType {
	if t.IsOptional() {
		return FieldType(kind + "?")
	}
	return FieldType(kind)
}

// HasSecrets reports whether any field or argument is a secret.
func (p *Policy) HasSecrets() bool {
	for _, source := range p.Sources {
		for _, t := range source.Fields {
			if t.Kind() == Secret {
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
