package evidence

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// Trusted returns the trusted items in the order of their first arrival. The list only
// grows, so a reader can go on from where it was.
func (s *Store) Trusted() []*Item { return s.trusted }

// Untrusted returns the untrusted items as the model saw them.
func (s *Store) Untrusted() []*structpb.Struct { return s.untrusted }

// Item returns the trusted item with an id, or nil.
func (s *Store) Item(id string) *Item { return s.trustedByID[id] }

// Withholdings says why the model does not see the rest.
func (s *Store) Withholdings() []*pb.Withholding { return slices.Clip(s.withholdings) }

// Cited returns the trusted items with some ids, in the order of their arrival so that a
// model cannot choose which is the latest, and the indexes of the ids that name anything else.
func (s *Store) Cited(ids []string) (items []*Item, others []int) {
	for i, id := range ids {
		if item := s.trustedByID[id]; item != nil {
			items = append(items, item)
		} else {
			others = append(others, i)
		}
	}
	slices.SortFunc(items, byArrival)
	return slices.Compact(items), others
}

func byArrival(a, b *Item) int { return cmp.Compare(a.order, b.order) }

// View returns the admitted item with an id as the model sees it, or nil.
func (s *Store) View(id string) *structpb.Struct {
	if item := s.trustedByID[id]; item != nil {
		return item.View
	}
	if s.contested[id] {
		return nil
	}
	return s.untrustedByID[id]
}

// Views is View for several ids. It passes over those that name nothing.
func (s *Store) Views(ids []string) []*structpb.Struct {
	var views []*structpb.Struct
	for _, id := range ids {
		if view := s.View(id); view != nil {
			views = append(views, view)
		}
	}
	return views
}

// Bundle is all the evidence that a model may see now. A trusted item takes its id from
// any other that had it first.
func (s *Store) Bundle() *pb.Bundle {
	bundle := &pb.Bundle{Module: s.Module, RejectedEventIds: s.rejectedIDs()}
	inOrder := slices.Clone(s.trusted)
	slices.SortFunc(inOrder, byArrival)
	bundle.TrustedTelemetry = make([]*structpb.Struct, len(inOrder))
	for i, item := range inOrder {
		bundle.TrustedTelemetry[i] = item.View
	}
	untrusted := slices.DeleteFunc(slices.Clone(s.untrusted), func(item *structpb.Struct) bool {
		return s.trustedByID[ID(item)] != nil || s.contested[ID(item)]
	})
	if len(untrusted) > 0 || s.dropped > 0 {
		bundle.Untrusted = &pb.Untrusted{Events: untrusted, Dropped: s.dropped}
	}
	return bundle
}

// rejectedIDs lists once each rejected id that no admitted item has.
func (s *Store) rejectedIDs() []string {
	var ids []string
	listed := map[string]bool{}
	for _, id := range s.rejected {
		if !listed[id] && s.trustedByID[id] == nil && s.untrustedByID[id] == nil {
			listed[id] = true
			ids = append(ids, id)
		}
	}
	return ids
}
