package evidence

import (
	"cmp"
	"fmt"
	"iter"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// A Delivery is the items of one call.
type Delivery struct {
	// Sent are the items as they came, and Sealed the same with no secret in them. An
	// item that held none is the same pointer in both.
	Sent, Sealed []*structpb.Struct
	// Unread counts further items, which are dropped unseen.
	Unread int
	// ResultOf is their source, if they are what an action returned.
	ResultOf *Source
	// Replayed says that they come from a record.
	Replayed bool
	// Hidden says that a rule keeps them from the model. Conditions read them all the same, or
	// whoever could set off that rule could hide a fact.
	Hidden bool
}

// Sorted is what to record of a delivery.
type Sorted struct {
	Evidence *pb.Evidence
	Withheld *pb.Withheld      // nil if nothing is
	Shown    []*structpb.Value // of a result: the view of each admitted item, repeats included

	untrustedContents []*structpb.Struct // of the untrusted items that it adds, before the screen
}

// Admitted yields the items that a delivery adds, the trusted ones first.
func (cat *Catalog) Admitted(sorted Sorted) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		added := sorted.Evidence.Added
		for i, view := range added.TrustedTelemetry {
			if !yield(cat.newItem(view, cmp.Or(sorted.Withheld.GetUnscreened()[uint32(i)], view))) {
				return
			}
		}
		for i, view := range added.Untrusted.GetEvents() {
			if !yield(cat.newItem(view, sorted.untrustedContents[i])) {
				return
			}
		}
	}
}

// A LimitError is a delivery that would take the run past a limit.
type LimitError struct {
	Unit        string
	Size, Limit int
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("%d %s, and the limit is %d", e.Size, e.Unit, e.Limit)
}

// A batch sorts a delivery into what is admitted and what is not. It reads the store and
// does not change it.
type batch struct {
	catalog  *Catalog
	held     *Store
	replayed bool // whether its items come from a record
	isResult bool // whether they are what an action returned
	digests  bool // whether they are named by their content
	hidden   bool // whether the model may see none of their fields
	released bool // whether it is shown one that was hidden before

	sorted    *pb.Evidence
	withheld  *pb.Withheld
	shown     []*structpb.Value
	screening screening // of the field in hand; it is here to stay off the heap

	trusted   map[string]*structpb.Struct // the first content under each id; nil where items disagree
	admitted  map[string]*structpb.Struct // views by id, of either trust
	twins     map[string]bool
	count     int // of the run's trusted items
	untrusted *pb.Untrusted

	untrustedContents []*structpb.Struct

	updates []*structpb.Struct // the good ones so far
	indexed int                // how many of them updated covers
	updated map[Series]update  // the last of each series
	doubts  map[Series]doubt
}

// Sort decides what the run admits of a delivery. It settles the trusted items first, so
// that nothing about the others, not their number, ids or order, can change which are
// admitted. Its error is a *LimitError.
func (s *Store) Sort(d Delivery) (Sorted, error) {
	b := s.newBatch(d)
	trusted := make([]arrival, 0, min(len(d.Sealed), pb.MaxEvents))
	for i, item := range d.Sealed {
		if b.digests && item != d.Sent[i] {
			d.Sealed[i] = d.ResultOf.renamed(item)
		}
		if s.ClaimsTrust(d.Sealed[i]) {
			trusted = append(trusted, b.receiveTrusted(i, d.Sealed[i]))
		}
		if b.count > pb.MaxEvents {
			return Sorted{}, &LimitError{"trusted events in the run", b.count, pb.MaxEvents}
		}
	}
	b.sorted.Added.TrustedTelemetry = make([]*structpb.Struct, 0, len(trusted))
	b.updates = make([]*structpb.Struct, 0, len(trusted))
	b.withheld.Events = make([]*structpb.Struct, 0, cap(trusted))
	for i, item := range d.Sealed {
		if len(trusted) > 0 && trusted[0].index == i {
			b.placeTrusted(trusted[0])
			trusted = trusted[1:]
		} else {
			b.placeUntrusted(b.receiveUntrusted(i, item))
		}
	}
	used, limit := b.sorted.Usage.TrustedBytes, s.catalog.limits.Bytes
	if used > limit {
		return Sorted{}, &LimitError{"bytes of trusted evidence in the run", int(used), int(limit)}
	}
	return b.finish(d.Unread), nil
}

func (s *Store) newBatch(d Delivery) *batch {
	usage := &pb.Usage{
		TrustedBytes:    s.usage.TrustedBytes,
		FreeTextBytes:   s.usage.FreeTextBytes,
		UntrustedEvents: s.usage.UntrustedEvents,
		UntrustedBytes:  s.usage.UntrustedBytes,
	}
	return &batch{
		catalog:   s.catalog,
		held:      s,
		replayed:  d.Replayed,
		isResult:  d.ResultOf != nil,
		digests:   d.ResultOf != nil && d.ResultOf.DigestIDs,
		hidden:    d.Hidden,
		sorted:    &pb.Evidence{Added: new(pb.Bundle), Usage: usage},
		withheld:  new(pb.Withheld),
		trusted:   map[string]*structpb.Struct{},
		admitted:  map[string]*structpb.Struct{},
		count:     len(s.all.items),
		untrusted: new(pb.Untrusted),
	}
}

func (b *batch) finish(unread int) Sorted {
	b.sorted.UnknownFacts = b.unknownFacts()
	b.screenKeys()
	readUntrusted := len(b.untrusted.Events) > 0 || b.untrusted.Dropped > 0
	if len(b.sorted.Withholdings) == 0 && !readUntrusted && b.withheld.Unscreened == nil && !b.released {
		b.withheld = nil
	}
	b.untrusted.Dropped += uint32(unread)
	if readUntrusted || unread > 0 {
		b.sorted.Added.Untrusted = b.untrusted
	}
	return Sorted{
		Evidence:          b.sorted,
		Withheld:          b.withheld,
		Shown:             b.shown,
		untrustedContents: b.untrustedContents,
	}
}
