package policy

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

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
	replaying bool     // whether its events come from a record
	result    bool     // whether they are what an action returned
	digests   bool     // whether they are named by their content

	sorted   *pb.Evidence
	withheld *pb.Withheld
	shown    []*structpb.Value // the view of each admitted event, repeats included

	trusted   map[string]*structpb.Struct // the first content under each id; nil where the batch disagrees
	admitted  map[string]*structpb.Struct // views by id, of either trust
	twins     map[string]bool
	count     int // of the run's trusted events
	untrusted *pb.Untrusted

	updated map[series]bool
	unknown map[series]*pb.UnknownFact
}

// sort sorts events, which are the result of an action if that has a source. It
// settles the trusted ones first, so that nothing about the others, not their number,
// ids or order, can change which are admitted.
func (r *Run) sort(events []*structpb.Struct, field string, resultOf *source, secrets *sealer) (*batch, error) {
	if err := r.keyed(); err != nil {
		return nil, err
	}
	b := r.newBatch()
	b.result, b.digests = resultOf != nil, resultOf != nil && resultOf.digestIDs
	sealed := secrets.events(events)
	trusted := make([]arrival, 0, min(len(events), pb.MaxEvents))
	for i, event := range sealed {
		if b.digests && event != events[i] {
			sealed[i] = resultOf.renamed(event)
		}
		if r.claimsTrust(event) {
			trusted = append(trusted, b.receiveTrusted(i, sealed[i]))
		}
		if b.count > pb.MaxEvents {
			return nil, tooLarge(field, "trusted events in the run", b.count, pb.MaxEvents)
		}
	}
	for i, event := range sealed {
		if len(trusted) > 0 && trusted[0].index == i {
			b.placeTrusted(trusted[0])
			trusted = trusted[1:]
		} else {
			b.placeUntrusted(b.receiveUntrusted(i, event))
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
	b.sorted.UnknownFacts = b.unknownFacts()
	return b, nil
}

func (r *Run) newBatch() *batch {
	used := r.evidence.usage
	usage := &pb.Usage{
		TrustedBytes:    used.TrustedBytes,
		FreeTextBytes:   used.FreeTextBytes,
		UntrustedEvents: used.UntrustedEvents,
		UntrustedBytes:  used.UntrustedBytes,
	}
	return &batch{
		pack:      r.pack,
		held:      &r.evidence,
		permitted: r.permitted,
		replaying: r.replaying,
		sorted:    &pb.Evidence{Added: new(pb.Bundle), Usage: usage},
		withheld:  new(pb.Withheld),
		trusted:   map[string]*structpb.Struct{},
		admitted:  map[string]*structpb.Struct{},
		twins:     map[string]bool{},
		count:     len(r.evidence.all.events),
		untrusted: new(pb.Untrusted),
		updated:   map[series]bool{},
	}
}
