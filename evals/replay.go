package evals

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"example.com/interlock/internal/transcript"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// A Replay recomputes recorded runs, and gathers where they come out otherwise.
// It holds one run's state and the differences, never a whole trace.
type Replay struct {
	// Pack returns the pack to replay a run with, or nil to pass over the run.
	Pack func(*pb.Observation) (*policy.Pack, error) `json:"-"`
	// Only what was decided from Since and before Until counts. Either may be zero.
	// An earlier event that is now an error counts too, since it ends the run's replay.
	Since, Until time.Time `json:"-"`

	Runs      int `json:"runs"`
	Decisions int `json:"decisions"`
	// Redacted counts the events whose withheld part the trace left out.
	Redacted    int          `json:"redacted"`
	Differences []Difference `json:"differences"`
}

// A Difference is a recorded event that would come out otherwise.
type Difference struct {
	// Kind is "newly allowed", "newly approvable", "newly needs approval",
	// "newly denied", "newly an error", "other plan", "other finding",
	// "other ending", "other reasons" or "other evidence".
	Kind     string    `json:"kind"`
	RunID    string    `json:"run_id"`
	Sequence uint32    `json:"sequence"`
	Time     time.Time `json:"time"`
	Subject  string    `json:"subject"`
	Was      string    `json:"was"`
	Now      string    `json:"now"`
}

// The kinds of difference.
const (
	newlyAllowed    = "newly allowed"
	newlyApprovable = "newly approvable"
	newlyHeld       = "newly needs approval"
	newlyDenied     = "newly denied"
	otherPlan       = "other plan"
	otherFinding    = "other finding"
	otherReasons    = "other reasons"
	otherEvidence   = "other evidence"
	otherEnding     = "other ending"
	newlyRefused    = "newly an error"
)

// kinds has the most dangerous first.
var kinds = []string{newlyAllowed, newlyApprovable, otherPlan, otherFinding, newlyHeld, newlyDenied, newlyRefused, otherEnding, otherReasons, otherEvidence}

// Add replays the entries of one run.
func (r *Replay) Add(entries iter.Seq2[*pb.Entry, error]) error {
	var run *policy.Run
	refused, counted := false, false
	for entry, err := range entries {
		if err != nil {
			return err
		}
		at := entry.Timestamp.AsTime()
		if refused || !r.Until.IsZero() && !at.Before(r.Until) {
			continue // but read on: damage further down must still come to light
		}
		recorded, err := open(entry)
		if err != nil {
			return err
		}
		if run == nil {
			pack, err := r.Pack(recorded.GetObservation())
			if pack == nil {
				return err
			}
			run = policy.NewRun(pack, entry.RunId)
		}
		if redacted(entry) {
			r.Redacted++
		}
		again, err := run.Replay(recorded, at)
		if refusal, ok := errors.AsType[*policy.Error](err); ok {
			r.differ(entry, Difference{Kind: newlyRefused, Subject: entry.Event + ", and so the rest of the run", Was: "accepted", Now: refusal.Error()})
			refused, counted = true, true
			continue
		} else if err != nil {
			return fmt.Errorf("run %s, event %d: %w", entry.RunId, entry.Sequence, err)
		}
		if at.Before(r.Since) {
			continue
		}
		counted = true
		if recorded.GetDecision() != nil {
			r.Decisions++
		}
		if d := compareEvents(recorded, again); d.Was != d.Now {
			r.differ(entry, d)
		}
	}
	if counted {
		r.Runs++
	}
	return nil
}

func (r *Replay) differ(entry *pb.Entry, d Difference) {
	d.RunID, d.Sequence, d.Time = entry.RunId, entry.Sequence, entry.Timestamp.AsTime()
	r.Differences = append(r.Differences, d)
}

// Sort puts the newly allowed decisions first, and the rest by how much they matter.
func (r *Replay) Sort() {
	r.Differences = append([]Difference{}, r.Differences...) // never null in JSON
	slices.SortStableFunc(r.Differences, func(a, b Difference) int { return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind) })
}

// Print writes the result for a person.
func (r *Replay) Print(w io.Writer) {
	p := &transcript.Printer{Out: w}
	for _, d := range r.Differences {
		p.Line("%s: %s (run %s, event %d, %s)", strings.ToUpper(d.Kind), d.Subject, d.RunID, d.Sequence, d.Time.Format(time.RFC3339))
		p.Line("  was: %s", d.Was)
		p.Line("  now: %s", d.Now)
	}
	p.Line("Runs: %d", r.Runs)
	p.Line("Decisions: %d", r.Decisions)
	p.Line("Differences: %d", len(r.Differences))
}
