package policy

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// Sanitize returns what a model may see of the run's evidence, and why it may
// not see the rest.
func (r *Run) Sanitize() *pb.SanitizeResponse {
	bundle := r.bundle()
	return &pb.SanitizeResponse{
		Bundle:           bundle,
		RejectedEventIds: bundle.RejectedEventIds,
		Withholdings:     slices.Clip(r.evidence.withholdings),
	}
}

// A batch sorts the events of one call into what is admitted and what is not.
// It reads the run's evidence and does not change it.
type batch struct {
	pack      *Pack
	held      *evidence
	permitted []string // sources; nil for any

	sorted   *pb.Evidence
	withheld *pb.Withheld
	shown    []*structpb.Value // the view of each admitted event, repeats included

	trusted   map[string]*structpb.Struct // by id; nil where the batch disagrees
	admitted  map[string]*structpb.Struct // by id, of either trust
	untrusted *pb.Untrusted
}

// sort sorts events. It settles the trusted ones first, so that nothing about
// the others, not their number, ids or order, can change which are admitted.
func (r *Run) sort(events []*structpb.Struct, field string) (*batch, error) {
	if err := r.keyed(); err != nil {
		return nil, err
	}
	events, used := r.sealEvents(events), r.evidence.usage
	b := &batch{
		pack: r.pack, held: &r.evidence, permitted: r.permitted,
		sorted: &pb.Evidence{Added: new(pb.Bundle), Usage: &pb.Usage{
			TrustedBytes: used.TrustedBytes, UntrustedEvents: used.UntrustedEvents, UntrustedBytes: used.UntrustedBytes,
		}},
		withheld: new(pb.Withheld), untrusted: new(pb.Untrusted),
		trusted: map[string]*structpb.Struct{}, admitted: map[string]*structpb.Struct{},
	}
	contents, err := b.settleTrusted(events, field)
	if err != nil {
		return nil, err
	}
	for i, event := range events {
		if content := contents[i]; content != nil && b.trusted[idOf(content)] != nil {
			b.admit(i, event, content)
		} else {
			b.other(i, event)
		}
	}
	if used, limit := b.sorted.Usage.TrustedBytes, r.pack.limits.Bytes; used > limit {
		return nil, tooLarge(field, "bytes of trusted evidence in the run", int(used), int(limit))
	}
	if len(b.untrusted.Events) > 0 || b.untrusted.Dropped > 0 {
		b.sorted.Added.Untrusted = b.untrusted
	}
	if len(b.sorted.Withholdings) == 0 && b.sorted.Added.Untrusted == nil {
		b.withheld = nil
	}
	return b, nil
}

// settleTrusted returns the declared part of each well-formed trusted event, by
// index, and notes in b.trusted which of them get their id.
func (b *batch) settleTrusted(events []*structpb.Struct, field string) (map[int]*structpb.Struct, error) {
	contents := map[int]*structpb.Struct{}
	count := len(b.held.trusted)
	for i, event := range events {
		s := b.sourceOf(event)
		if s == nil || !s.trusted {
			continue
		}
		content, _ := b.read(event)
		if content == nil {
			continue
		}
		id := idOf(content)
		first, seen := b.trusted[id]
		switch earlier := b.held.trustedByID[id]; {
		case b.held.contested[id], earlier != nil && !proto.Equal(earlier.content, content):
			continue
		case !seen:
			b.trusted[id] = content
			if earlier == nil {
				count++
			}
		case first != nil && !proto.Equal(first, content):
			b.trusted[id] = nil
			b.withheld.ContestedIds = append(b.withheld.ContestedIds, id)
		}
		if count > pb.MaxEvents {
			return nil, tooLarge(field, "trusted events in the run", count, pb.MaxEvents)
		}
		contents[i] = content
	}
	return contents, nil
}

func (b *batch) sourceOf(event *structpb.Struct) *source {
	return b.pack.sources[event.GetFields()[keySource].GetStringValue()]
}

// read returns the declared part of an event, or the reason to reject it.
func (b *batch) read(event *structpb.Struct) (*structpb.Struct, *pb.Reason) {
	if reason := unfit(event); reason != nil {
		return nil, reason
	}
	switch s := b.sourceOf(event); {
	case kindOf(event.GetFields()[keySource]) != "string":
		return nil, &pb.Reason{
			Code: pb.CodeEventMalformed, Field: keySource,
			Message: "the event names no source", Hint: "an event is an object with an id and a source, both strings",
		}
	case s == nil:
		return nil, &pb.Reason{
			Code: pb.CodeSourceUndeclared, Field: keySource,
			Message: "the pack does not declare its source", Hint: b.pack.sourceHint,
		}
	case !s.among(b.permitted):
		return nil, &pb.Reason{
			Code: pb.CodeSourceForbidden, Field: keySource,
			Message: "the token that opened the run may not supply source " + s.name, Hint: document.Choices("it may supply", b.permitted),
		}
	case s.trusted && !event.Fields[keyTrusted].GetBoolValue():
		return nil, &pb.Reason{
			Code: pb.CodeEventNotTrusted, Field: keyTrusted,
			Message: "the event is not marked as trusted", Hint: "an event of source " + s.name + ` needs "trusted": true, the boolean`,
		}
	default:
		return s.read(event)
	}
}

// unfit returns the reason that an event cannot even be stored, if any.
func unfit(event *structpb.Struct) *pb.Reason {
	switch size, err := measure(event, 0); {
	case errors.Is(err, errTooDeep):
		return &pb.Reason{Code: pb.CodeEventTooLarge, Message: "the event " + err.Error(), Hint: "flatten it"}
	case err != nil:
		return &pb.Reason{Code: pb.CodeEventMalformed, Message: "the event " + err.Error(), Hint: "send only what JSON can hold"}
	case size > pb.MaxEventBytes:
		return &pb.Reason{
			Code:    pb.CodeEventTooLarge,
			Message: fmt.Sprintf("the event is %d bytes, and the limit is %d", size, pb.MaxEventBytes), Hint: "split or shorten it",
		}
	}
	return nil
}
