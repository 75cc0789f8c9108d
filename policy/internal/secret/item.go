package secret

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/argschema"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
)

// Items seals secret fields and takes out what repeats a secret, in items that will be
// rejected too. An item with neither is returned itself.
func (s *Sealer) Items(items []*structpb.Struct) []*structpb.Struct {
	if s == nil {
		return items
	}
	for _, item := range items {
		if s.store.ClaimsTrust(item) {
			s.learnDeclared(item)
		}
	}
	sealed := make([]*structpb.Struct, len(items))
	for i, item := range items {
		sealed[i] = s.item(item)
	}
	return sealed
}

// learnDeclared learns the secrets that a trusted source says are such.
func (s *Sealer) learnDeclared(item *structpb.Struct) {
	for _, f := range s.store.Catalog().SourceOf(item).Fields {
		if v := item.Fields[f.Name]; f.IsSecret() && jsonval.StringOrNumber(v) != nil {
			s.learn(v)
		}
	}
}

// learnPossible learns whatever has the name of a secret.
func (s *Sealer) learnPossible(item *structpb.Struct) {
	for _, name := range s.store.Catalog().SecretFields {
		if v := item.GetFields()[name]; v != nil && s.mayBeSecretField(item, name) {
			s.learn(v)
		}
	}
}

// mayBeSecretField reports whether a field is a secret, or could be one under a misspelt source.
func (s *Sealer) mayBeSecretField(item *structpb.Struct, name string) bool {
	catalog := s.store.Catalog()
	if !slices.Contains(catalog.SecretFields, name) {
		return false
	}
	source := catalog.SourceOf(item)
	isPlain := func(f evidence.Field) bool { return f.Name == name && !f.IsSecret() }
	return source == nil || !slices.ContainsFunc(source.Fields, isPlain)
}

// item leaves the pack's own words alone. A model chooses the secrets that it passes,
// and must not be able to have a trusted item rejected by choosing one of those.
func (s *Sealer) item(item *structpb.Struct) *structpb.Struct {
	// What an outsider calls a secret must blank no vouched value, and no other item.
	forFreeText := s.fork()
	forFreeText.learnPossible(item)
	forVouched := s
	if !s.store.ClaimsTrust(item) {
		forVouched = forFreeText
	}

	source := s.store.Catalog().SourceOf(item)
	declared := evidence.Editor{
		Named: func(f *evidence.Field, name string, v *structpb.Value) *structpb.Value {
			switch {
			case f.IsFree():
				return s.plain().Field(name, forFreeText.withoutSecrets(v))
			case source.Trusted:
				return forVouched.vouched(name, v)
			}
			return s.digesting().Field(name, forFreeText.withoutSecrets(v)) // so that a number still fits
		},
		Undeclared: func(_ *evidence.Field, key string, v *structpb.Value) (string, *structpb.Value) {
			return forFreeText.field(key, v)
		},
	}
	fields := map[string]*structpb.Value{}
	for key, v := range item.GetFields() {
		switch {
		case s.mayBeSecretField(item, key):
			v = s.digest(v)
		case key == evidence.KeyID && v.GetStringValue() != "" && forVouched.Value(v) != v:
			v = s.standIn(evidence.ConcealedID, v)
		case source == nil:
			key, v = forFreeText.field(key, v)
		case key == evidence.KeySource:
		case key == evidence.KeyMetric && slices.Contains(source.Metrics, v.GetStringValue()):
		case source.Declares(key):
			v = source.EditField(item, key, declared)
		case source.Vouches(key):
			v = forVouched.vouched(key, v)
		default:
			key, v = forFreeText.field(key, v)
		}
		fields[key] = v
	}
	if maps.Equal(fields, item.GetFields()) {
		return item
	}
	return &structpb.Struct{Fields: fields}
}

// vouched returns a value that conditions read, redacted, or a stand-in if it repeats a secret.
func (s *Sealer) vouched(name string, v *structpb.Value) *structpb.Value {
	if s.withoutSecrets(v) == v {
		return s.digesting().Field(name, v)
	}
	return s.standIn(evidence.Concealed+" ", v)
}

// standIn replaces a value by one that differs where the value would have, so that
// items which were distinct stay so.
func (s *Sealer) standIn(prefix string, v *structpb.Value) *structpb.Value {
	text := argschema.Canonical(v.AsInterface())
	return structpb.NewStringValue(fmt.Sprintf("%s%x", prefix, s.mac("stand-ins", text)[:8]))
}
