package runstore

import (
	"context"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// An Update is what one call adds to a run.
type Update struct {
	// Events are those from TakeEvents. There is at least one.
	Events []*pb.Event
	// Summary is the run as it stands after them.
	Summary *pb.RunSummary
	// Answer, if it is set, is stored with them for a retry of the request to find.
	Answer *ledger.Answer
	// Time is the run's time at the call.
	Time time.Time
}

// Append makes the events into entries that continue the run's hash chain. It returns once
// the ledger has made them durable, in one transaction with the answer.
// If another writer moved the run, its key or a budget first, it returns ledger.ErrConflict.
func (s *Store) Append(ctx context.Context, r *Run, u Update) error {
	row := indexRow(u.Summary, r.state.PendingUntil(u.Time))
	entries, err := r.chainEntries(u.Events, u.Time)
	if err != nil {
		return err
	}
	a := ledger.Append{Entries: entries, Answer: u.Answer, Run: row}
	a.Key = r.keyUpdate(u, entries[0].Sequence == 1)
	for _, event := range u.Events {
		d := event.GetDecision()
		if d == nil { // a call makes one at most
			continue
		}
		a.Decision = ledger.NewDecision(d, row)
		a.Decision.Principal = r.state.PrincipalID()
		a.Decision.Unlisted = !r.state.ListsAction(a.Decision.Action)
		a.Draws, err = draws(d, u.Summary, u.Time)
		if err != nil {
			return err
		}
	}
	if err := s.ledger.Append(ctx, a); err != nil {
		return err
	}
	r.ahead = false
	r.noteAppended(entries, u.Events)
	return nil
}

func (r *Run) chainEntries(events []*pb.Event, now time.Time) ([]*pb.Entry, error) {
	entries := make([]*pb.Entry, 0, len(events))
	for _, event := range events {
		entry, err := r.chain.Seal(event, now)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// noteAppended brings the run's time and size up to entries that the ledger has got.
func (r *Run) noteAppended(entries []*pb.Entry, events []*pb.Event) {
	r.last = entries[0].Timestamp.AsTime()
	if entries[0].Sequence == 1 { // a new run is not cached
		return
	}
	for i, entry := range entries {
		r.bytes += r.growth(entry, events[i])
	}
}

// indexRow returns a run's row in the ledger's index.
func indexRow(summary *pb.RunSummary, pendingUntil time.Time) ledger.Run {
	row := ledger.Run{
		Pack:         summary.Pack,
		Revision:     summary.Revision,
		IncidentID:   summary.IncidentId,
		StartedBy:    summary.StartedBy,
		Test:         summary.Test,
		OneCall:      summary.OneCall,
		Status:       summary.Status,
		Unfinished:   summary.Unfinished,
		Pending:      int(summary.PendingApprovals),
		PendingUntil: pendingUntil,
	}
	if summary.ExpiresAt != nil {
		row.IdleAt = summary.ExpiresAt.AsTime()
	}
	return row
}
