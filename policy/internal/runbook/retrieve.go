package runbook

import (
	"cmp"
	"slices"

	"example.com/interlock/policy/internal/evidence"
	pb "example.com/interlock/proto/interlock/v1"
)

// A Retriever finds the runbooks of one run. It evaluates conditions only when the
// trusted evidence has changed, so a decision costs the same however much the run holds.
type Retriever struct {
	library *Library
	store   *evidence.Store

	searched int               // how many trusted items these two cover
	keywords map[*keyword]bool // those that occur in them; true if in a vouched value
	triggers map[*trigger]bool // those that occur in them

	version    int           // of the evidence that these two follow from
	retrieved  []*pb.Runbook // nil before the first retrieval
	vouchedFor []*pb.Runbook // those of them that were found without free text
}

// NewRetriever returns the retriever for a run's evidence.
func (l *Library) NewRetriever(store *evidence.Store) *Retriever {
	return &Retriever{
		library:  l,
		store:    store,
		keywords: map[*keyword]bool{},
		triggers: map[*trigger]bool{},
	}
}

// Retrieved returns the runbooks whose condition holds or errors, and then keyword
// matches as far as the pack's limit leaves room.
func (r *Retriever) Retrieved() []*pb.Runbook {
	r.catchUp()
	return r.retrieved
}

func (r *Retriever) catchUp() {
	if r.retrieved != nil && r.version == r.store.Version() {
		return
	}
	r.version = r.store.Version()
	x := &r.library.index
	for _, item := range r.store.Trusted()[r.searched:] {
		x.findKeywords(item, r.keywords)
		x.findTriggers(item.Content, r.triggers)
		r.searched++
	}

	list := newShortlist(x.runbooks, r.keywords)
	in := r.store.Input()
	for _, i := range x.candidates(r.triggers, r.store.HasUnknown()) {
		if match, fault := x.runbooks[i].match(in); match != pb.Match_MATCH_KEYWORDS {
			list.take(i, match, fault)
		}
	}
	// Free text gets only the room that is left, so it can push nothing out.
	list.fill(list.vouchedScores, r.library.room)
	r.vouchedFor = slices.Clone(list.taken)
	list.fill(list.scores, r.library.room)
	slices.SortFunc(list.taken, byRelevance)
	r.retrieved = slices.Clip(list.taken)
}

func byRelevance(a, b *pb.Runbook) int {
	return cmp.Or(cmp.Compare(a.Match, b.Match), cmp.Compare(b.Score, a.Score), cmp.Compare(a.Id, b.Id))
}

// A shortlist is the runbooks taken so far, and the keyword scores of the others.
type shortlist struct {
	runbooks              []*runbook
	scores, vouchedScores []uint32 // in the order of runbooks
	taken                 []*pb.Runbook
}

func newShortlist(runbooks []*runbook, found map[*keyword]bool) shortlist {
	list := shortlist{
		runbooks:      runbooks,
		scores:        make([]uint32, len(runbooks)),
		vouchedScores: make([]uint32, len(runbooks)),
		taken:         []*pb.Runbook{},
	}
	for k, vouched := range found {
		for _, i := range k.runbooks {
			list.scores[i]++
			if vouched {
				list.vouchedScores[i]++
			}
		}
	}
	return list
}

func (list *shortlist) take(i int, match pb.Match, fault *pb.Reason) {
	info := list.runbooks[i].info()
	info.Match = match
	info.Score = list.scores[i]
	info.Error = fault
	list.taken = append(list.taken, info)
	list.scores[i], list.vouchedScores[i] = 0, 0
}

// fill takes the best by one of the two scores, while there is room and any has a score.
func (list *shortlist) fill(scores []uint32, room int) {
	for len(list.taken) < room && len(scores) > 0 {
		best := slices.Max(scores)
		if best == 0 {
			return
		}
		list.take(slices.Index(scores, best), pb.Match_MATCH_KEYWORDS, nil)
	}
}

// Prohibits reports whether any retrieved runbook forbids an action now.
func (r *Retriever) Prohibits(action string) bool {
	return slices.ContainsFunc(r.Retrieved(), func(rb *pb.Runbook) bool { return prohibits(rb, action) })
}

// Binds reports whether a retrieved runbook's prohibitions and steps apply.
func Binds(rb *pb.Runbook) bool { return rb.Match != pb.Match_MATCH_KEYWORDS }

func prohibits(rb *pb.Runbook, action string) bool {
	return Binds(rb) && slices.Contains(rb.ProhibitedActions, action)
}

func find(runbooks []*pb.Runbook, id string) *pb.Runbook {
	for _, rb := range runbooks {
		if rb.Id == id {
			return rb
		}
	}
	return nil
}
