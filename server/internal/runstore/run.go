package runstore

import (
	"encoding/base32"
	"time"

	"github.com/google/uuid"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// A Run is a fold of a run's entries, up to the head of its chain.
type Run struct {
	users int           // guarded by the cache
	lock  chan struct{} // nil for a run from NewRun, which only its maker has

	state     *policy.Run // nil before the first entry
	ahead     bool        // whether state has folded events that the ledger has not got
	chain     trace.Chain
	bytes     int // an estimate, of state
	last      time.Time
	pack      string
	startedBy string
	history   *history // nil until the run has been invalidated

	shareBytes int            // what a budget's share takes in its state; 0 unless it is a test
	after      ledger.LastRun // under the key of a new run
}

const idAlphabet = "0123456789abcdefghjkmnpqrstvwxyz"

var idEncoding = base32.NewEncoding(idAlphabet).WithPadding(base32.NoPadding)

// NewRun returns a run that has no entries. Its id sorts by time, which keeps
// the ledger's index compact, and cannot be guessed.
func NewRun(pack *policy.Pack) *Run {
	random := uuid.Must(uuid.NewV7())
	id := idEncoding.EncodeToString(random[:])
	return &Run{state: policy.NewRun(pack, id), pack: pack.Info().Name, chain: trace.Chain{RunID: id}}
}

// emptyRun returns a run of the ledger that has yet to be read.
func emptyRun(id string) *Run {
	return &Run{lock: make(chan struct{}, 1), chain: trace.Chain{RunID: id}}
}

// State returns what package policy works on.
func (r *Run) State() *policy.Run { return r.state }

// Sequence returns that of the run's last entry.
func (r *Run) Sequence() uint32 { return r.chain.Sequence }

// Pack returns the name of the run's pack.
func (r *Run) Pack() string { return r.pack }

// StartedBy returns the name of the caller who opened a run that was checked out.
func (r *Run) StartedBy() string { return r.startedBy }

// Clamp returns the run's time for a reading of the clock. It does not go backwards
// when the clock is set back.
func (r *Run) Clamp(now time.Time) time.Time {
	now = now.UTC().Truncate(time.Microsecond)
	if now.Before(r.last) {
		return r.last
	}
	return now
}

// TakeEvents returns the events that package policy has left in the state. Until Append
// has stored them, the state is ahead of the ledger.
func (r *Run) TakeEvents() []*pb.Event {
	events := r.state.Drain()
	r.ahead = r.ahead || len(events) > 0
	return events
}

// invalidate drops a state that has folded events which the ledger did not get. A
// state cannot unfold them, so it is folded anew at its next checkout. Where that
// happens once it tends to happen again, so from now on the run keeps its history.
func (r *Run) invalidate() {
	if r.history == nil {
		r.history = newHistory(r.chain.RunID)
	}
	r.dropState()
}

func (r *Run) dropState() {
	r.state = nil
	r.ahead = false
	r.chain = trace.Chain{RunID: r.chain.RunID}
	r.bytes = 0
}
