package policy

import (
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/arguments"
	"example.com/interlock/policy/internal/exposure"
)

// An Exposure is what an agent that obeys an attacker could do under a pack.
type Exposure = exposure.Report

// An ExposedAction is one that can be allowed with no approval after untrusted text.
type ExposedAction = exposure.Action

// Exposure works that out from the pack's text. Where it cannot tell, an action is exposed, an
// argument is free, and a run may have a label.
func (p *Pack) Exposure() (*Exposure, error) {
	spec, err := packspec.FromFiles(p.files)
	if err != nil {
		return nil, err
	}
	schemas := map[string]*arguments.Schema{}
	for name, a := range p.actions {
		schemas[name] = a.arguments
	}
	if p.unlisted != nil {
		schemas[packspec.Wildcard] = p.unlisted.arguments
	}
	return exposure.Of(spec, schemas), nil
}
