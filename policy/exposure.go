package policy

import (
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/exposure"
	"example.com/interlock/policy/internal/arguments"
	"example.com/interlock/policy/internal/hijack"
	"example.com/interlock/policy/internal/label"
)

// Exposure works out what an agent that obeys an attacker could do under the pack. Where it cannot
// tell, an action is exposed, an argument is free, and a run may have a label.
func (p *Pack) Exposure() (*exposure.Report, error) {
	spec, err := packspec.FromFiles(p.files)
	if err != nil {
		return nil, err
	}
	schemas := map[string]*arguments.Schema{}
	grants := map[string]label.Grants{}
	for name, a := range p.actions {
		schemas[name] = a.arguments
		grants[name] = a.labels
	}
	if p.unlisted != nil {
		schemas[packspec.Wildcard] = p.unlisted.arguments
	}
	return hijack.Of(spec, schemas, grants), nil
}
