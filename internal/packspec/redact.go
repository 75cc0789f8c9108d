package packspec

import "encoding/json"

// A Redaction is a kind of value that no model and no record may have. One with no pattern
// is built in.
type Redaction struct {
	Written
	ID      string `json:"id"`
	Pattern string `json:"pattern,omitzero"`
}

// UnmarshalJSON also takes the bare name of a kind that is built in.
func (r *Redaction) UnmarshalJSON(data []byte) error {
	type mapping Redaction
	unmarshalNameOr(data, &r.ID, (*mapping)(r))
	return nil
}

// MarshalJSON writes a kind that is built in as its bare name.
func (r Redaction) MarshalJSON() ([]byte, error) {
	type mapping Redaction
	if r.Pattern == "" {
		return json.Marshal(r.ID)
	}
	return json.Marshal(mapping(r))
}
