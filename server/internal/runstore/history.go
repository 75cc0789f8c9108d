package runstore

import (
	"context"
	"time"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// maxHistoryBytes bounds a history. What lies beyond is read from the ledger each time.
const maxHistoryBytes = 32 << 20

// A history is the first events of a run, as they were read from the ledger and
// verified. To fold them again costs much less than to read and decode them.
// That is sound because a policy.Run never changes an event that it is given.
type history struct {
	events     []pastEvent
	chain      trace.Chain // up to the last of them
	bytes      int         // an estimate, of events
	stateBytes int         // of a state that has folded them
}

type pastEvent struct {
	event *pb.Event
	at    time.Time
}

// newHistory counts some bytes from the start, or the cache would not keep its run.
func newHistory(runID string) *history {
	return &history{chain: trace.Chain{RunID: runID}, bytes: entryBytes}
}

// add keeps an entry's event, if it comes next and there is room. It does not get
// the events that this process appends until it has read them back, so it holds
// nothing that the ledger does not.
func (h *history) add(entry *pb.Entry, event *pb.Event, growth int) {
	if h == nil || entry.Sequence != h.chain.Sequence+1 {
		return
	}
	bytes := h.bytes + eventBytes(entry)
	if bytes > maxHistoryBytes {
		return
	}
	h.events = append(h.events, pastEvent{event, entry.Timestamp.AsTime()})
	h.chain.Sequence, h.chain.Hash = entry.Sequence, entry.Hash
	h.bytes = bytes
	h.stateBytes += growth
}

// foldHistory brings a run that has no state up to the end of its history.
func (s *Store) foldHistory(ctx context.Context, r *Run) error {
	if len(r.history.events) == 0 {
		return nil
	}
	// A ledger that failed over to a standby may have lost entries.
	page, err := s.ledger.Read(ctx, r.chain.RunID, int64(r.history.chain.Sequence-1))
	if err != nil {
		return err
	}
	if len(page) == 0 || page[0].Hash != r.history.chain.Hash {
		r.history = newHistory(r.chain.RunID)
		return nil
	}
	for _, past := range r.history.events {
		if err := s.fold(ctx, r, past.event, past.at); err != nil {
			return err
		}
	}
	// The state keeps the runbooks that this matches. Left to the decision, that work would
	// fall between the last read and the append, and give other writers time to win again.
	_ = r.state.Retrieve()
	r.chain = r.history.chain
	r.bytes = r.history.stateBytes
	return nil
}
