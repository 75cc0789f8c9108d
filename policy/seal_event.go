package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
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
			s.learnFields(event)
		}
	}
	sealed := make([]*structpb.Struct, len(events))
	for i, event := range events {
		// What an outsider calls a secret must not blank the values of other events.
		own := s.aside()
		own.learnFields(event)
		sealed[i] = own.event(event)
	}
	return sealed
}

func (r *Run) claimsTrust(event *structpb.Struct) bool {
	s := r.pack.sourceOf(event)
	return s != nil && s.trusted && s.among(r.permitted) && event.Fields[keyTrusted].GetBoolValue()
}

func (s *sealer) learnFields(event *structpb.Struct) {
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
	from, fields := s.run.pack.sourceOf(event), map[string]*structpb.Value{}
	for key, v := range event.GetFields() {
		switch {
		case s.run.pack.isSecretField(event, key):
			v = s.digest(v)
		case key == keyID && s.repeats(v.GetStringValue()):
			v = structpb.NewStringValue(fmt.Sprintf("%s%x", concealedID, s.run.mac("ids", v.GetStringValue())[:8]))
		case from == nil:
			key, v = s.censor().field(key, v)
		case key == keySource, key == keyMetric && slices.Contains(from.metrics, v.GetStringValue()):
		case from.vouches(key):
			if s.value(v) != v {
				v = structpb.NewStringValue(concealed)
			}
		case from.declares(key), key == keyID:
			v = s.value(v)
		default:
			key, v = s.censor().field(key, v)
		}
		fields[key] = v
	}
	if maps.Equal(fields, event.GetFields()) {
		return event
	}
	return &structpb.Struct{Fields: fields}
}

// concealedFields lists the fields of a trusted event that repeated a secret. To
// conditions they are unknown, and not some other value.
func (s *source) concealedFields(content *structpb.Struct) (fields []string) {
	if strings.HasPrefix(idOf(content), concealedID) {
		fields = append(fields, keyID)
	}
	for _, name := range s.vouched {
		if content.Fields[name].GetStringValue() == concealed {
			fields = append(fields, name)
		}
	}
	return fields
}
