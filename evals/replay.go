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
	// Recorded returns the pack that made a run. It is asked only if Pack gave another, and the
	// record lacks something that was judged. Without an answer, more is in doubt.
	Recorded func(*pb.Observation) (*policy.Pack, error) `json:"-"`
	// Only what was decided from Since and before Until counts. Either may be zero.
	// An earlier event that is now an error counts too, since it ends the run's replay.
	Since, Until time.Time `json:"-"`
	// Data finds the versions that decisions name, where the pack's own data is another.
	Data DataSource `json:"-"`
	// CurrentData has every decision read the pack's own data, whatever it names.
	CurrentData bool `json:"-"`

	Runs      int `json:"runs"`
	Decisions int `json:"decisions"`
	// Redacted counts the events whose withheld part the trace left out.
	Redacted int `json:"redacted"`
	// OnOtherData counts the decisions that were given another version than the pack's own.
	OnOtherData int `json:"on_other_data"`
	// UnrecordedBudgets counts the decisions that met a budget which their record lacks. They
	// found it unused.
	UnrecordedBudgets int          `json:"unrecorded_budgets"`
	Differences       []Difference `json:"differences"`
	// InDoubt counts the events that could not be recomputed for certain, since the record lacks
	// something that the pack reads. Doubtful has what seems to differ in them, or because of them.
	InDoubt  int          `json:"in_doubt,omitempty"`
	Doubtful []Difference `json:"doubtful,omitempty"`

	written map[*policy.Pack]*writtenPack
}

// Add replays the entries of one run.
func (r *Replay) Add(entries iter.Seq2[*pb.Entry, error]) error {
	var run replayedRun
	for entry, err := range entries {
		if err != nil {
			return err
		}
		if run.refused || r.pastUntil(entry) {
			continue // but read on: damage further down must still come to light
		}
		event, err := openEntry(entry)
		if err != nil {
			return err
		}
		if run.state == nil {
			pack, err := r.Pack(event.GetObservation())
			if pack == nil {
				return err
			}
			run = r.begin(pack, entry.RunId, event.GetObservation())
		}
		if err := r.replayEvent(&run, entry, event); err != nil {
			return fmt.Errorf("run %s, event %d: %w", entry.RunId, entry.Sequence, err)
		}
	}
	if run.counted {
		r.Runs++
	}
	return nil
}

func (r *Replay) pastUntil(entry *pb.Entry) bool {
	return !r.Until.IsZero() && !entry.Timestamp.AsTime().Before(r.Until)
}

func (r *Replay) replayEvent(run *replayedRun, entry *pb.Entry, event *pb.Event) error {
	if redacted(entry) {
		r.Redacted++
	}
	at := entry.Timestamp.AsTime()
	decision := event.GetDecision()
	if decision != nil && !at.Before(r.Since) { // an earlier one is only folded in
		data, err := r.recordedData(run.pack, decision)
		if err != nil {
			return err
		}
		run.state.UseData(data)
	}
	again, err := run.recompute(entry, event)
	if refusal, ok := errors.AsType[*policy.Error](err); ok {
		r.addDifference(entry, Difference{
			Kind:    newlyAnError,
			Subject: entry.Event + ", and so the rest of the run",
			Was:     "accepted",
			Now:     refusal.Error(),
		})
		run.refused = true
		run.counted = true
		return nil
	}
	if err != nil {
		return err
	}
	found, inDoubt := run.compare(entry, event, again)
	if at.Before(r.Since) {
		return nil
	}
	run.counted = true
	if decision != nil {
		if err := r.checkDataWasRead(decision, again.GetDecision()); err != nil {
			return err
		}
		r.Decisions++
		if !run.isTest && meetsUnrecordedBudget(decision, again.GetDecision()) {
			r.UnrecordedBudgets++
		}
	}
	if inDoubt {
		r.InDoubt++
	}
	for _, d := range found {
		r.addDifference(entry, d)
	}
	return nil
}

func (r *Replay) addDifference(entry *pb.Entry, d Difference) {
	d.RunID = entry.RunId
	d.Sequence = entry.Sequence
	d.Time = entry.Timestamp.AsTime()
	if d.Doubt != "" {
		r.Doubtful = append(r.Doubtful, d)
	} else {
		r.Differences = append(r.Differences, d)
	}
}

// Sort puts the newly allowed decisions first, and the rest by how much they matter.
func (r *Replay) Sort() {
	r.Differences = append([]Difference{}, r.Differences...) // never null in JSON
	byDanger := func(a, b Difference) int {
		return slices.Index(kindsByDanger, a.Kind) - slices.Index(kindsByDanger, b.Kind)
	}
	slices.SortStableFunc(r.Differences, byDanger)
	slices.SortStableFunc(r.Doubtful, byDanger)
}

// Print writes the result for a person.
func (r *Replay) Print(w io.Writer) {
	p := &transcript.Printer{Out: w}
	for _, d := range slices.Concat(r.Differences, r.Doubtful) {
		d.print(p)
	}
	p.Line("Runs: %d", r.Runs)
	p.Line("Decisions: %d", r.Decisions)
	if r.UnrecordedBudgets > 0 {
		p.Line("Decisions that met a budget which their record lacks, and took it as unused: %d",
			r.UnrecordedBudgets)
	}
	if r.InDoubt > 0 {
		p.Line("Events that the record cannot settle: %d", r.InDoubt)
	}
	p.Line("Differences: %d", len(r.Differences))
}

func (d Difference) print(p *transcript.Printer) {
	kind := strings.ToUpper(d.Kind)
	if d.Doubt != "" {
		kind = "PERHAPS " + kind
	}
	p.Line("%s: %s (run %s, event %d, %s)", kind, d.Subject, d.RunID, d.Sequence, d.Time.Format(time.RFC3339))
	p.Line("  was: %s", d.Was)
	p.Line("  now: %s", d.Now)
	if d.Doubt != "" {
		p.Line("  in doubt: %s", d.Doubt)
	}
}
