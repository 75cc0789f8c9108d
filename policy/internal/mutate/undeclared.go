package mutate

import (
	"encoding/json"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
)

// undeclaredSources trusts each source that is only seen in a case, in the order in which
// they are first seen.
func (m *mutator) undeclaredSources(items []*structpb.Struct) {
	var names []string
	bySource := map[string][]*structpb.Struct{}
	for _, item := range items {
		name := item.GetFields()[evidence.KeySource].GetStringValue()
		if name == "" || m.policy.Sources[name] != nil {
			continue
		}
		if bySource[name] == nil {
			names = append(names, name)
		}
		bySource[name] = append(bySource[name], item)
	}
	for _, name := range names {
		sources := map[string]*packspec.Source{name: m.sourceAdmitting(bySource[name])}
		maps.Copy(sources, m.policy.Sources)
		m.add(name+" temporarily trusted", set(&m.policy.Sources, sources))
	}
}

// sourceAdmitting returns a trusted source that admits these items.
func (m *mutator) sourceAdmitting(items []*structpb.Struct) *packspec.Source {
	source := &packspec.Source{Trust: packspec.Trusted, Fields: map[string]packspec.FieldType{}}
	for _, item := range items {
		for name, v := range item.GetFields() {
			switch name {
			case evidence.KeyID, evidence.KeySource, evidence.KeyTrusted:
			case evidence.KeyMetric:
				source.Metrics = append(source.Metrics, metricName(v))
			default:
				m.declareField(source, name, v)
			}
		}
	}
	slices.Sort(source.Metrics)
	source.Metrics = slices.Compact(source.Metrics)
	return source
}

// metricName is a name that compiles, even for an item whose metric is no name.
func metricName(v *structpb.Value) string {
	if name := v.GetStringValue(); name != "" {
		return name
	}
	text, _ := json.Marshal(v.AsInterface()) // it was read from JSON
	return string(text)
}

func (m *mutator) declareField(source *packspec.Source, name string, v *structpb.Value) {
	if jsonval.IsNull(v) {
		return
	}
	t := m.fieldType(name, jsonval.Kind(v))
	if earlier, declared := source.Fields[name]; declared && earlier.Kind != t.Kind {
		t = t.As(packspec.JSON)
	}
	source.Fields[name] = t
}

// fieldType is the type that lets conditions read a kind of value, if they read a field
// of that name and kind from another source.
func (m *mutator) fieldType(name, kind string) packspec.FieldType {
	for _, sourceName := range packspec.Names(m.policy.Sources) {
		source := m.policy.Sources[sourceName]
		t := source.Fields[name]
		fits := t.Kind == kind || t.Kind == packspec.Map && kind == jsonval.Object
		if fits && (source.IsTrusted() || !t.IsNested()) {
			t.Optional = true
			return t
		}
	}
	if kind == jsonval.String {
		return packspec.FieldType{Kind: packspec.Text, Optional: true}
	}
	return packspec.FieldType{Kind: packspec.JSON, Optional: true}
}
