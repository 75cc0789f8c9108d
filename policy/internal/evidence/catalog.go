package evidence

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/screen"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/jsonval"
)

// A Catalog is what a pack says of evidence: its sources, its screen and its quotas.
type Catalog struct {
	Sources      []*Source // by name
	SecretFields []string  // the names of those that are secret in any source
	HasFreeText  bool      // in a trusted source
	HasSecrets   bool      // in a field, or in an action's argument

	byName     map[string]*Source
	sourceHint string         // lists them
	screen     *screen.Screen // nil if switched off
	censor     jsonval.Censor // applies it
	limits     packspec.Limits
	assumed    map[Series]bool // what a plan takes for a fact until it is measured
}

// Compile compiles a pack's sources and screen, and tells c what conditions may read.
func Compile(c *compile.Context) *Catalog {
	policy := c.Policy
	names := packspec.Names(policy.Sources)
	catalog := &Catalog{
		HasSecrets: policy.HasSecrets(),
		byName:     map[string]*Source{},
		sourceHint: document.Choices("the pack declares", names),
		screen:     compileScreen(c, policy.Screen),
		limits:     policy.Limits.WithDefaults(),
		assumed:    map[Series]bool{},
	}
	catalog.censor = catalog.newCensor()
	c.Readable = commonFields()
	for _, name := range names {
		catalog.add(compileSource(c, name, policy.Sources[name]))
	}
	if plan := policy.Plan; plan != nil {
		for fact := range plan.Facts {
			catalog.assumed[Series{Source: plan.FactsFrom, Metric: fact}] = true
		}
	}
	return catalog
}

func (cat *Catalog) add(s *Source) {
	cat.Sources = append(cat.Sources, s)
	cat.byName[s.Name] = s
	for _, f := range s.Fields {
		if f.IsSecret() {
			cat.SecretFields = append(cat.SecretFields, f.Name)
		}
		if s.Trusted && f.IsFree() {
			cat.HasFreeText = true
		}
	}
}

// Source returns the source of that name, or nil.
func (cat *Catalog) Source(name string) *Source { return cat.byName[name] }

// SourceOf returns the source that an item names, or nil.
func (cat *Catalog) SourceOf(item *structpb.Struct) *Source {
	return cat.byName[item.GetFields()[KeySource].GetStringValue()]
}

func commonFields() condition.Fields {
	return condition.Fields{
		KeyID:     condition.String,
		KeySource: condition.String,
		KeyMetric: condition.String,
	}
}

func compileSource(c *compile.Context, name string, spec *packspec.Source) *Source {
	c.CheckName("a source", name, spec.KeyAt())
	s := &Source{
		Name:      name,
		Trusted:   spec.IsTrusted(),
		DigestIDs: spec.HasDigestIDs(),
		Metrics:   spec.Metrics,
		Readable:  commonFields(),
	}
	for _, key := range packspec.Names(spec.Fields) {
		if slices.Contains([]string{KeyID, KeySource, KeyTrusted, KeyMetric}, key) {
			c.Fault(spec.KeyAt("fields", key),
				fmt.Sprintf("source %s: %q is not a field to declare", name, key),
				"every event has id, source and trusted; list a source's metrics under metrics")
			continue
		}
		t := spec.Fields[key]
		f := Field{Name: key, Kind: t.Kind, optional: t.Optional, free: t.IsFree()}
		s.Fields = append(s.Fields, f)
		// Others can write free text even into a trusted item, so no decision may rest on it.
		if s.Trusted && !f.IsFree() {
			s.letConditionsRead(c, f, spec.At("fields", key))
		}
	}
	return s
}

func (s *Source) letConditionsRead(c *compile.Context, f Field, at document.Position) {
	t := condition.Type{Kind: f.Kind}
	if earlier, ok := c.Readable[f.Name]; ok && earlier.Kind != t.Kind {
		const format = "source %s: field %q is a %s here and a %s in another trusted source"
		c.Fault(at, fmt.Sprintf(format, s.Name, f.Name, t.Kind, earlier.Kind), "give it one type, or two names")
		return
	}
	c.Readable[f.Name] = t
	s.Readable[f.Name] = t
	s.vouched = append(s.vouched, f.Name)
}
