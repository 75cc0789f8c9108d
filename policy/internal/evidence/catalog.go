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
	HasSecrets   bool      // in a field or in an action's argument, or as a kind to redact

	byName     map[string]*Source
	inPayloads []*Source      // those that say where their items are in one
	sourceHint string         // lists them
	screen     *screen.Screen // nil if switched off
	flagged    string         // what becomes of a text that it flags
	censor     jsonval.Censor // replaces such a text
	redacts    bool
	limits     packspec.Limits
	assumed    map[Series]bool // what a plan takes for a fact until it is measured

	hasTrustedWhen bool             // in any source
	principal      condition.Fields // as that reads it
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
		flagged:    policy.Screen.Flagged,
		redacts:    len(policy.Redact) > 0,
		limits:     policy.Limits.WithDefaults(),
		assumed:    map[Series]bool{},
		principal:  c.World.Principal,
	}
	catalog.censor = catalog.newCensor()
	c.Readable = commonFields()
	for _, name := range names {
		catalog.add(compileSource(c, name, policy.Sources[name]))
	}
	catalog.settlePayloads(c)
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
	}
	if s.Trusted && s.hasFreeText {
		cat.HasFreeText = true
	}
	if s.trustedWhen != nil {
		cat.hasTrustedWhen = true
	}
	if s.payload != nil {
		cat.inPayloads = append(cat.inPayloads, s)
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
		written := spec.Fields.Key(key)
		if slices.Contains([]string{KeyID, KeySource, KeyTrusted, KeyMetric}, key) {
			c.Fault(spec.KeyAt("fields", written),
				fmt.Sprintf("source %s: %q is not a field to declare", name, key),
				"every event has id, source and trusted; list a source's metrics under metrics")
			continue
		}
		declared := spec.Fields[key]
		s.Fields = append(s.Fields, *newField(key, key, declared, position{}, spec.TrustedText))
		s.checkMembers(c, declared, spec.Node("fields", written))
		// Others can write free text even into a trusted item, so no decision may rest on it.
		if t, readable := condition.TypeOf(declared); s.Trusted && readable {
			s.letConditionsRead(c, key, t, spec.At("fields", written))
		}
	}
	for i := range s.Fields {
		if f := &s.Fields[i]; f.isNested() {
			put(&s.nested, f.Name, f)
		}
	}
	s.hasFreeText = slices.ContainsFunc(s.Leaves(), Field.IsFree)
	s.warnOfNearMaps(c, packspec.FieldType{Kind: packspec.Object, Fields: spec.Fields}, spec.Node("fields"))
	s.compileMapKey(c, spec)
	s.compileTrustedWhen(c, spec)
	s.checkTrustedText(c, spec)
	s.compileKey(c, spec)
	s.compilePayload(c, spec)
	return s
}

// checkMembers refuses a secret within a list or an object.
func (s *Source) checkMembers(c *compile.Context, t packspec.FieldType, node *document.Node) {
	t.EachPlain(func(inner packspec.FieldType, at []any) {
		if t.IsNested() && inner.Kind == packspec.Secret {
			c.Fault(node.Get(at...).At, "source "+s.Name+": a secret cannot be within a list or an object",
				"have the host send it as a field of the event itself")
		}
	})
}

func (s *Source) letConditionsRead(c *compile.Context, name string, t condition.Type, at document.Position) {
	inAnySource := t
	if earlier, ok := c.Readable[name]; ok {
		merged, clash := t.Merge(earlier, name)
		if clash != nil {
			const format = "source %s: field %q is %s here and %s in another trusted source"
			message := fmt.Sprintf(format, s.Name, clash.Path, aKind(clash.Kind), aKind(clash.OtherKind))
			c.Fault(at, message, "give it one type, or two names")
			return
		}
		inAnySource = merged
	}
	c.Readable[name] = inAnySource
	s.Readable[name] = t
	s.vouched = append(s.vouched, name)
}

// aKind names a kind of field in a sentence.
func aKind(kind string) string {
	switch kind {
	case packspec.List:
		return "a list"
	case packspec.Object:
		return "an object"
	}
	return "a " + kind
}
