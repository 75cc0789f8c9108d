package packspec

// Trusted is the trust of a source that conditions may read.
const Trusted = "trusted"

// A Source is a declared supplier of evidence.
type Source struct {
	Written
	Description string   `json:"description,omitzero"`
	Trust       string   `json:"trust"`
	IDs         string   `json:"ids,omitzero"`
	Metrics     []string `json:"metrics,omitzero"`
	Key         []string `json:"key,omitzero"`
	Payload     *Payload `json:"payload,omitzero"`
	Fields      Fields   `json:"fields,omitzero"`
}

// IsTrusted reports whether the source vouches for its fields, free text aside.
func (s *Source) IsTrusted() bool { return s.Trust == Trusted }

// HasDigestIDs reports whether a result of the source is named by its content.
func (s *Source) HasDigestIDs() bool { return s.IDs == "digest" }

// A Payload says where a source's events are in a larger document, by paths with dots.
type Payload struct {
	Written
	Events     string `json:"events"`
	IncidentID string `json:"incident_id,omitzero"`
	Module     string `json:"module,omitzero"`
}

// HasSecrets reports whether any field or argument is a secret.
func (p *Policy) HasSecrets() bool {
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
