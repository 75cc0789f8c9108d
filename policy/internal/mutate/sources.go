package mutate

import (
	"maps"
	"slices"
	"strings"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
)

// sources trusts each source that is not trusted, and lets each trusted one report the
// metrics of the others.
func (m *mutator) sources() {
	sources := m.policy.Sources
	var metrics []string
	for _, source := range sources {
		metrics = append(metrics, source.Metrics...)
	}
	slices.Sort(metrics)
	metrics = slices.Compact(metrics)

	for _, name := range packspec.Names(sources) {
		source := sources[name]
		switch {
		case !source.IsTrusted():
			m.add(name+" temporarily trusted", set(source, m.asTrusted(*source)))
		case len(source.Metrics) > 0 && len(source.Metrics) < len(metrics):
			m.add(name+" may report the metrics of other sources", set(&source.Metrics, metrics))
		}
		if source.HasDigestIDs() {
			m.add("a result of "+name+" may name its own id", unset(&source.IDs))
		}
		m.trustedWhen(name, source)
		m.key(name, source)
		m.sourceLabels(name, source)
	}
}

// trustedWhen has a source trust all its items, or a few more of them.
func (m *mutator) trustedWhen(name string, source *packspec.Source) {
	if source.TrustedWhen == "" {
		return
	}
	const always = "true" // without the key, a let that only it uses would be left over
	m.add(name+" trusts every event", set(&source.TrustedWhen, always))
	owner := "trusted_when of " + name
	m.thresholds(owner, &source.TrustedWhen, directions{ease: true})
	for _, easing := range condition.Easings(condition.NewLets(m.policy.Let).WrittenOut(source.TrustedWhen)) {
		m.addIfSound(owner+" "+easing.Change, set(&source.TrustedWhen, easing.Text))
	}
}

// key lets the items of a source replace one another that its key keeps apart.
func (m *mutator) key(name string, source *packspec.Source) {
	if len(source.Key) > 0 {
		m.add(name+" has no key", unset(&source.Key))
	}
	if len(source.Key) > 1 {
		m.removeEach(&source.Key, name+" is not keyed by")
	}
}

// asTrusted returns a declared source as a trusted one. Trusted sources must agree
// on a field's type, so a field that would clash becomes one that no condition
// reads. Otherwise the mutant would not compile, and go untried.
func (m *mutator) asTrusted(source packspec.Source) packspec.Source {
	source.Trust = packspec.Trusted
	source.Fields = maps.Clone(source.Fields)
	for name, own := range source.Fields {
		for _, other := range m.policy.Sources {
			theirs, declared := other.Fields[name]
			if other.IsTrusted() && declared && clashes(own, theirs) {
				source.Fields[name] = own.As(packspec.JSON)
			}
		}
	}
	return source
}

// clashes reports whether conditions would read two declarations of a field as different kinds.
func clashes(a, b packspec.FieldType) bool {
	first, readsFirst := condition.TypeOf(a)
	second, readsSecond := condition.TypeOf(b)
	if !readsFirst || !readsSecond {
		return false
	}
	_, clash := first.Merge(second, "")
	return clash != nil
}

// freeText has each trusted source vouch for each of its free texts, if a rule
// asks whether the run has read any.
func (m *mutator) freeText() {
	if !m.hasRuleOnUntrustedText() {
		return
	}
	for _, f := range m.fieldsOfKind(packspec.Text) {
		if f.source.IsTrusted() && !slices.Contains(f.source.TrustedText, strings.Join(f.names, ".")) {
			m.add(f.place+" is not free text", f.asString())
		}
	}
}

func (m *mutator) hasRuleOnUntrustedText() bool {
	for _, action := range m.policy.Actions {
		if slices.ContainsFunc(action.Rules, func(r packspec.Rule) bool { return r.OnceUntrusted }) {
			return true
		}
	}
	return false
}

// secrets makes each secret plain. The compiler lets a secret be compared only with
// another, so those that a rule or runbook reads can be made plain only together.
func (m *mutator) secrets() {
	var together []edit
	eachAlone := true
	tryAlone := func(place string, e edit) {
		if m.compiles(Mutant{policy: m.policy, edits: []edit{e}}) {
			m.add(place+" is not secret", e)
		} else {
			eachAlone = false
		}
	}
	for _, f := range m.fieldsOfKind(packspec.Secret) {
		tryAlone(f.place, f.asString())
		together = append(together, f.asString())
	}
	for _, name := range packspec.Names(m.policy.Actions) {
		action := m.policy.Actions[name]
		for i, argument := range action.Secrets {
			tryAlone(name+"."+argument, remove(&action.Secrets, i))
		}
		together = append(together, unset(&action.Secrets))
	}
	if !eachAlone {
		m.add("nothing is secret", together...)
	}
}

// A field is one that a source declares, at any depth.
type field struct {
	source *packspec.Source
	names  []string
	place  string
}

func (m *mutator) fieldsOfKind(kind string) []field {
	var fields []field
	for _, sourceName := range packspec.Names(m.policy.Sources) {
		source := m.policy.Sources[sourceName]
		for _, leaf := range source.Leaves() {
			if leaf.Type.Kind == kind {
				fields = append(fields, field{source, leaf.Names, sourceName + "." + leaf.Path()})
			}
		}
	}
	return fields
}

func (f field) asString() edit {
	outermost := f.names[0]
	vouched := f.source.Fields[outermost].WithKind(f.names[1:], packspec.String)
	return setKey(f.source.Fields, outermost, vouched)
}
