package packspec

import "encoding/json"

// A Label is a word that an action or a source gives its run, always or on a condition.
type Label struct {
	Written
	Name string `json:"name"`
	When string `json:"when,omitzero"`
}

// UnmarshalJSON also takes a bare name.
func (l *Label) UnmarshalJSON(data []byte) error {
	type mapping Label
	unmarshalNameOr(data, &l.Name, (*mapping)(l))
	return nil
}

// A ResultRule labels the run, or withholds an action's result, if its condition holds on that.
type ResultRule struct {
	Written
	ID       string `json:"id"`
	When     string `json:"when"`
	Label    string `json:"label,omitzero"`
	Withhold bool   `json:"withhold,omitzero"`
	Hint     string `json:"hint,omitzero"`
}

// unmarshalNameOr reads a part that is written as a mapping, or as its name alone. The schema
// reports any other shape, and an error here would hide the rest of the policy's faults.
func unmarshalNameOr(data []byte, name *string, mapping any) {
	if err := json.Unmarshal(data, name); err != nil {
		_ = json.Unmarshal(data, mapping)
	}
}
