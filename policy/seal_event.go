package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/argschema"
)

// concealedID begins the id that an event gets in place of one that repeats a secret.
const concealedID = "SECRET:"

// events seals secret fields and takes out what repeats a secret, in events that will
// be rejected too. An event with neither is returned itself.
func (s *sealer) events(events []*structpb.Struct) []*structpb.Struct {
	if s == nil {
		return events
	}
	for _, event := range events {
		if s.run.claimsTrust(event) {
			s.learnDeclared(event)
		}
	}
	sealed := make([]*structpb.Struct, len(events))
	for i, event := range events {
		sealed[i] = s.event(event)
	}
	return sealed
}

// learnDeclared learns the secrets that a trusted source says are such.
func (s *sealer) learnDeclared(event *structpb.Struct) {
	for _, f := range s.run.pack.sourceOf(event).fields {
		if v := event.Fields[f.name]; f.kind == "secret" && scalar(v) != nil {
			s.learn(v)
		}
	}
}

// learnPossible learns whatever has the name of a secret.
func (s *sealer) learnPossible(event *structpb.Struct) {
	for _, name := range s.run.pack.secrets.fields {
		if v := event.GetFields()[name]; v != nil && s.run.pack.isSecretField(event, name) {
			s.learn(v)
		}
	}
}

// isSecretField reports whether a field is a secret, or could be one under a misspelt source.
func (p *Pack) isSecretField(event *structpb.Struct, name string) bool {
	s := p.sourceOf(event)
	plain := s != nil && slices.ContainsFunc(s.fields, func(f field) bool { return f.name == name && f.kind != "secret" })
	return !plain && slices.Contains(p.secrets.fields, name)
}

// event leaves the pack's own words alone. A model chooses the secrets that it passes,
// and must not be able to have a trusted event rejected by choosing one of those.
func (s *sealer) event(event *structpb.Struct) *structpb.Struct {
	// What an outsider calls a secret must blank no vouched value, and no other event.
	own := s.aside()
	own.learnPossible(event)
	if !s.run.claimsTrust(event) {
		s = own
	}
	from, fields := s.run.pack.sourceOf(event), map[string]*structpb.Value{}
	for key, v := range event.GetFields() {
		switch {
		case s.run.pack.isSecretField(event, key):
			v = s.digest(v)
		case key == keyID && s.repeats(v.GetStringValue()):
			v = s.standIn(concealedID, v)
		case from == nil:
			key, v = own.censor().field(key, v)
		case key == keySource, key == keyMetric && slices.Contains(from.metrics, v.GetStringValue()):
		case from.vouches(key):
			if s.value(v) != v {
				v = s.standIn(concealed+" ", v)
			}
		case from.declares(key):
			v = own.value(v)
		default:
			key, v = own.censor().field(key, v)
		}
		fields[key] = v
	}
	if maps.Equal(fields, event.GetFields()) {
		return event
	}
	return &structpb.Struct{Fields: fields}
}

// standIn replaces a value by one that differs where the value would have, so that
// events which were distinct stay so.
func (s *sealer) standIn(prefix string, v *structpb.Value) *structpb.Value {
	text := argschema.Canonical(v.AsInterface())
	return structpb.NewStringValue(fmt.Sprintf("%s%x", prefix, s.run.mac("stand-ins", text)[:8]))
}

func isConcealed(v *structpb.Value) bool { return strings.HasPrefix(v.GetStringValue(), concealed) }

// concealedFields lists the fields of a trusted event that repeated a secret. To
// conditions they are unknown, and not some other value.
func (s *source) concealedFields(content *structpb.Struct) (fields []string) {
	if strings.HasPrefix(idOf(content), concealedID) {
		fields = append(fields, keyID)
	}
	for _, name := range s.vouched {
		if isConcealed(content.Fields[name]) {
			fields = append(fields, name)
		}
	}
	return fields
}
