package authzen

import (
	"fmt"
	"maps"
	"sync/atomic"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	pb "example.com/interlock/proto/interlock/v1"
)

// A Pack is a compiled policy, as far as it says what an evaluation may hold.
type Pack interface {
	Info() *pb.Pack
	Files() map[string]string
}

// declarations are what one revision of a pack takes. The standard has a decision point
// ignore what it does not know, where Authorize would refuse it, so that is left out first.
type declarations struct {
	pack      *pb.Pack
	spec      *packspec.Policy
	principal packspec.Fields    // with the id
	schemas   map[string]*schema // by the name or the pattern of an action
	unlisted  *schema            // of an action that the pack lacks
	reads     map[*packspec.Rule]paths
}

// A declarationCache reads a pack's text once for each revision.
type declarationCache struct{ last atomic.Pointer[declarations] }

func (c *declarationCache) of(pack Pack) (*declarations, error) {
	last := c.last.Load()
	if last != nil && last.pack.Revision == pack.Info().Revision {
		return last, nil
	}
	declared, err := readDeclarations(pack)
	if err != nil {
		return nil, err
	}
	c.last.Store(declared)
	return declared, nil
}

func readDeclarations(pack Pack) (*declarations, error) {
	spec, err := packspec.FromFiles(pack.Files())
	if err != nil {
		return nil, fmt.Errorf("read pack %s: %w", pack.Info().Name, err)
	}
	d := &declarations{
		pack:      pack.Info(),
		spec:      spec,
		principal: packspec.Fields{"id": {Kind: packspec.String}},
	}
	maps.Copy(d.principal, spec.Principal)
	d.readSchemas()
	d.readRules()
	return d, nil
}

func (d *declarations) readSchemas() {
	takesNothing := newSchema(noMembers)
	d.schemas, d.unlisted = map[string]*schema{}, takesNothing
	if d.spec.Mode == packspec.Shadow { // it is allowed, and its record says what to declare
		d.unlisted = newSchema(object{})
	}
	for _, action := range d.pack.Actions {
		d.schemas[action.Name] = takesNothing
		if action.Parameters != nil {
			d.schemas[action.Name] = newSchema(action.Parameters.AsMap())
		}
	}
	for _, pattern := range d.pack.ActionPatterns {
		d.schemas[pattern.Name] = newSchema(pattern.Parameters.AsMap())
	}
}

func (d *declarations) readRules() {
	d.reads = map[*packspec.Rule]paths{}
	lets := condition.NewLets(d.spec.Let)
	read := func(rules []packspec.Rule) {
		for i, rule := range rules {
			found := condition.ArgumentPaths(lets.WrittenOut(rule.Require))
			if budget := d.spec.Budgets[rule.AddsTo]; budget != nil {
				found = append(found, condition.ArgumentPaths(lets.WrittenOut(budget.Per))...)
			}
			d.reads[&rules[i]] = found
		}
	}
	read(d.spec.Rules)
	for _, action := range d.spec.Actions {
		read(action.Rules)
	}
}
