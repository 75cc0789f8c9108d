package evidence

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/recorded"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// A source with trusted_when also carries outsiders' items. Those are as an untrusted source's,
// but for one thing: the source vouches for their keys, and so can say that what was the user's
// is no longer.

func (s *Source) compileTrustedWhen(c *compile.Context, spec *packspec.Source) {
	switch {
	case spec.TrustedWhen == "":
	case !s.Trusted:
		c.Fault(spec.KeyAt("trusted_when"), "source "+s.Name+" is not trusted, so none of its events can be",
			"write trust: trusted, since the source must vouch for the fields that trusted_when reads")
	default:
		scope := c.ItemScope(s.Name, s.Readable)
		s.trustedWhen = c.Condition("trusted_when of "+s.Name, spec.Node("trusted_when"), scope)
	}
}

func (s *Source) checkTrustedText(c *compile.Context, spec *packspec.Source) {
	if len(spec.TrustedText) == 0 {
		return
	}
	if !s.Trusted {
		c.Fault(spec.KeyAt("trusted_text"), "source "+s.Name+" is not trusted, so none of its text can be",
			"write trust: trusted, and say with trusted_when which of its events are the user's")
		return
	}
	var usable []string
	for _, f := range s.Leaves() {
		if f.free && !f.underFreeKeys {
			usable = append(usable, f.Path)
		}
	}
	hint := "it lists text and json fields, outside any map with untrusted keys"
	if usable != nil {
		hint += "; " + document.Choices("the source has", usable)
	}
	for i, path := range spec.TrustedText {
		if !slices.Contains(usable, path) {
			message := fmt.Sprintf("source %s: %q cannot be trusted text", s.Name, path)
			c.Fault(spec.At("trusted_text", i), message, hint)
		}
	}
}

// IsAlwaysTrusted reports whether the source is trusted, and has no outsiders' items.
func (s *Source) IsAlwaysTrusted() bool { return s.Trusted && s.trustedWhen == nil }

// SetPrincipal says for whom the run acts, which may decide whether an item is trusted.
func (s *Store) SetPrincipal(principal *structpb.Struct) {
	if s.catalog.hasTrustedWhen {
		s.world = &condition.World{Principal: condition.NewRecord(principal, s.catalog.principal)}
	}
}

// ClaimsTrust reports whether an item claims a trust that its source has, and gives to it.
func (s *Store) ClaimsTrust(item *structpb.Struct) bool {
	source := s.catalog.SourceOf(item)
	if source == nil || !s.Trusts(source) || !item.Fields[KeyTrusted].GetBoolValue() {
		return false
	}
	meets, _ := s.meetsCondition(source, item)
	return meets
}

// meetsCondition evaluates a source's trusted_when, if it has one. A stand-in for a rejected
// update has nothing to evaluate it on, and stands for one that met it.
func (s *Store) meetsCondition(source *Source, item *structpb.Struct) (bool, error) {
	if source.trustedWhen == nil || recorded.IsRejectedUpdate(item.Fields[KeyID]) {
		return true, nil
	}
	return source.trustedWhen.Holds(&condition.Input{Event: source.recordOf(item), World: s.world})
}

// receiveIfOutsiders reads an item of a source with trusted_when that is not taken on trust. It
// leaves alone one that meets the condition, and only lacks its mark.
func (b *batch) receiveIfOutsiders(a *arrival, source *Source) {
	mark := a.sent.Fields[KeyTrusted]
	var failure error
	if isLowered := jsonval.Kind(mark) == jsonval.Boolean && !mark.GetBoolValue(); !isLowered {
		var meets bool
		meets, failure = b.held.meetsCondition(source, a.sent)
		if meets {
			return
		}
		// With neither a key nor an answer, it could be an update of any of the user's.
		a.isUpdate = source.key != nil && (failure != nil || source.wellFormedKey(a.sent) != nil)
	}
	a.source, a.isOutsiders = source, true
	a.rejection = unfit(a.sent)
	if a.rejection == nil {
		a.content, a.rejection = source.read(a.sent, false)
	}
	if failure != nil {
		a.reasons = []*pb.Reason{{
			Code:    pb.CodeEventNotTrusted,
			Message: "the event is shown as untrusted, since trusted_when failed: " + failure.Error(),
			Hint:    "it reads the run's principal, and what source " + source.Name + " vouches for",
		}}
	}
}

// moveOutOfLatest takes the unknown facts of sources with trusted_when for ones that may not be
// there. Such a fact may be an outsider's now, so even its key must not be found.
func (s *Store) moveOutOfLatest(in *condition.Input) {
	all := in.Latest
	in.Latest = make([]*condition.Record, 0, len(all))
	for _, record := range all {
		if s.mayBeGone[record] {
			in.Missing = append(in.Missing, record)
		} else {
			in.Latest = append(in.Latest, record)
		}
	}
}
