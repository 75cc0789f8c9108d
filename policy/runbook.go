package policy

import (
	"fmt"
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

type runbook struct {
	runbookSpec
	when  *condition.Condition // nil if it has none, and so never holds
	steps []*step
}

func (rb *runbook) info() *pb.Runbook {
	return &pb.Runbook{
		Id: rb.ID, Title: rb.Title, Keywords: rb.Keywords, Conditions: rb.Conditions, Procedure: rb.Procedure,
		AllowedActions: rb.Allowed, ProhibitedActions: rb.Prohibited, RequiredActions: rb.Required,
	}
}

// Runbooks describes all the pack's runbooks, by id.
func (p *Pack) Runbooks() (all []*pb.Runbook) {
	for _, id := range names(p.runbooks) {
		all = append(all, p.runbooks[id].info())
	}
	return all
}

func (c *compiler) runbooks(specs []runbookSpec) {
	c.pack.runbooks = map[string]*runbook{}
	scope, ids := c.scope(nil), map[string]bool{}
	for i, spec := range specs {
		n, owner := c.root.Get("runbooks", i), "runbook "+spec.ID
		c.distinctID("runbook", n.Get("id"), ids)
		rb := &runbook{runbookSpec: spec, when: c.condition(owner, n.Get("when"), scope)}
		if spec.When == "" {
			c.warn(n.At, owner+" has no when, so it can be retrieved but grants, prohibits and requires nothing", "add its condition as when")
		}
		c.runbookActions(rb, n)
		c.keywords(rb, n.Get("keywords"))
		c.pack.runbooks[spec.ID] = rb
	}
	c.pack.index = newIndex(c.pack.runbooks)
}

func (c *compiler) runbookActions(rb *runbook, n *document.Node) {
	for i, name := range rb.Allowed {
		c.action(name, n.Get("allowed_actions", i).At)
	}
	for i, name := range rb.Prohibited {
		at := n.Get("prohibited_actions", i).At
		c.action(name, at)
		if slices.Contains(rb.Allowed, name) || slices.Contains(rb.Required, name) {
			c.errs.Add(at, fmt.Sprintf("runbook %s prohibits %s, which it also allows or requires", rb.ID, name), "take it off one of the lists")
		}
		if name == c.root.Get("fallback", "action").Value {
			c.errs.Add(at, fmt.Sprintf("runbook %s prohibits the fallback, %s", rb.ID, name), "a human must always be within reach: take it off the list")
		}
	}
	for i, name := range rb.Required {
		at := n.Get("required_actions", i).At
		a := c.action(name, at)
		if a == nil {
			continue
		}
		if a.NeedsRunbook && !slices.Contains(rb.Allowed, name) {
			c.errs.Add(at, fmt.Sprintf("runbook %s requires %s but does not allow it", rb.ID, name), "add it to allowed_actions")
		}
		rb.steps = append(rb.steps, a.step(nil))
	}
}
