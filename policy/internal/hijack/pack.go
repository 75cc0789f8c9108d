// Package hijack works out the exposure of a pack, from its text alone.
//
// It errs one way. An action is left out, an argument is called limited and a label is kept out
// only where the pack's text shows that. It takes the pack's word for which sources are trusted.
package hijack

import (
	"cmp"
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/redact"
	"example.com/interlock/policy/exposure"
	"example.com/interlock/policy/internal/arguments"
	"example.com/interlock/policy/internal/label"
)

// A pack is what the analyses of its actions share.
type pack struct {
	*packspec.Policy
	labels       *label.Catalog
	steered      map[string]bool // the labels that some action gives or not, as its caller chooses
	lets         *condition.Lets
	implications map[string]*condition.Implication // by the text of a condition

	secrets, unredacted []string
}

// Of analyses a policy that has compiled. schemas has the arguments of each action that it can
// allow, and so in a shadow pack also those of "*". grants has the labels that each gives.
func Of(
	policy *packspec.Policy, schemas map[string]*arguments.Schema, grants map[string]label.Grants,
) *exposure.Report {
	p := &pack{
		Policy:       policy,
		labels:       label.Declare(policy),
		steered:      steeredLabels(grants),
		lets:         condition.NewLets(policy.Let),
		implications: map[string]*condition.Implication{},
		secrets:      secretsOf(policy),
		unredacted:   unredactedKinds(policy),
	}
	report, ranks := new(exposure.Report), map[string]int{}
	for _, name := range packspec.Names(schemas) {
		a := p.newAnalysis(name, schemas[name])
		if a.isClosed() {
			report.Closed = append(report.Closed, name)
			continue
		}
		a.describe()
		report.Exposed = append(report.Exposed, a.found)
		ranks[name] = a.rank()
	}
	slices.SortStableFunc(report.Exposed, func(a, b exposure.Action) int {
		return cmp.Compare(ranks[a.Name], ranks[b.Name])
	})
	return report
}

func (p *pack) isShadow() bool { return p.Mode == packspec.Shadow }

// isAvoidable reports whether an attacker has a say in any of the ways in which a run gets a label.
func (p *pack) isAvoidable(name string) bool { return p.labels.IsUntrusted(name) || p.steered[name] }

func steeredLabels(byAction map[string]label.Grants) map[string]bool {
	steered := map[string]bool{}
	for action, grants := range byAction {
		for _, grant := range grants {
			if grant.When == nil {
				continue
			}
			mayReadName := packspec.IsPattern(action) && grant.When.LooksFirst() // the caller picks that too
			if grant.When.ReadsCall() || mayReadName {
				steered[grant.Name] = true
			}
		}
	}
	return steered
}

func (p *pack) controlOf(spec *packspec.Rule) control {
	if spec.Require == "" {
		return control{Rule: spec}
	}
	if p.implications[spec.Require] == nil {
		p.implications[spec.Require] = condition.ImplicationOf(p.lets.WrittenOut(spec.Require))
	}
	return control{Rule: spec, implication: p.implications[spec.Require]}
}

// secretsOf counts them all. A run refuses a secret that is repeated, but not one that is encoded.
func secretsOf(policy *packspec.Policy) []string {
	secrets := []string{}
	for _, name := range packspec.Names(policy.Sources) {
		for _, leaf := range policy.Sources[name].Leaves() {
			if leaf.Type.Kind == packspec.Secret {
				secrets = append(secrets, name+"."+leaf.Path())
			}
		}
	}
	for _, name := range packspec.Names(policy.Actions) {
		for _, argument := range policy.Actions[name].Secrets {
			secrets = append(secrets, name+"."+argument)
		}
	}
	return secrets
}

func unredactedKinds(policy *packspec.Policy) []string {
	return slices.DeleteFunc(redact.BuiltIn(), func(kind string) bool {
		return slices.ContainsFunc(policy.Redact, func(r packspec.Redaction) bool { return r.ID == kind })
	})
}
