package policy

import (
	"fmt"
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
)

// secrets names the arguments and fields that are secret anywhere in a pack.
type secrets struct{ arguments, fields []string }

func (s secrets) any() bool { return s.arguments != nil || s.fields != nil }

// handlesSecret reports whether the action takes a secret, or returns one.
func (a *action) handlesSecret() bool {
	isSecret := func(f field) bool { return f.kind == "secret" }
	return a.secrets != nil || a.result != nil && slices.ContainsFunc(a.result.fields, isSecret)
}

// secrets checks that nothing in an action's schema would read a secret.
func (c *compiler) secrets(a *action, spec actionSpec, n *document.Node) {
	for i, name := range spec.Secrets {
		if _, declared := a.arguments[name]; !declared || spec.Kind != "" {
			c.errs.Add(n.Get("secrets", i).At, fmt.Sprintf("action %s: unknown argument %q", a.Name, name), "list only arguments that its parameters declare")
			continue
		}
		keywords := a.Parameters.GetFields()["properties"].GetStructValue().GetFields()[name].GetStructValue().GetFields()
		reads := func(keyword string) bool { return !slices.Contains([]string{"type", "title", "description"}, keyword) }
		if a.arguments[name] != condition.String || slices.ContainsFunc(names(keywords), reads) {
			c.errs.Add(n.Get("parameters", "properties", name).At, fmt.Sprintf("action %s: only equality and origin rules may read the secret %s", a.Name, name),
				"declare it as {type: string}, with at most a title and a description")
		}
		a.arguments[name] = condition.Secret
		a.secrets, c.pack.secrets.arguments = append(a.secrets, name), append(c.pack.secrets.arguments, name)
	}
	if open := n.Get("parameters", "additionalProperties"); a.secrets != nil && open.Value != nil && open.Value != false {
		c.errs.Add(open.At, "action "+a.Name+" has secrets, so it must name all its arguments", "take additionalProperties out")
	}
}
