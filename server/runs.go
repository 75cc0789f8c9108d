package server

import (
	"context"
	"encoding/base32"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/google/uuid"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// largeRunBytes is how much of a run a call may decode before it must wait for a turn.
const largeRunBytes = 1 << 20

// runs gives calls the state of runs. The cache is never the truth: each use
// catches up with the ledger first, and an append from stale state conflicts.
type runs struct {
	store ledger.Store
	packs *packs
	cache *runCache
	// rebuilding has a place for each processor. More large runs at once would be
	// ready no sooner, and no cache bounds those that are in use.
	rebuilding chan struct{}
}

// A run is a fold of a run's entries, up to the head of chain.
type run struct {
	users int // guarded by the cache
	lock  chan struct{}

	state     *policy.Run // nil before the first entry
	chain     trace.Chain
	bytes     int // an estimate, of state
	last      time.Time
	startedBy string
	history   *history // nil until the run has had to be rolled back
}

func newRuns(store ledger.Store, packs *packs, cacheBytes int) *runs {
	return &runs{
		store:      store,
		packs:      packs,
		cache:      newRunCache(cacheBytes),
		rebuilding: make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
}

// emptyRun returns a run of the ledger that has yet to be read.
func emptyRun(id string) *run {
	return &run{lock: make(chan struct{}, 1), chain: trace.Chain{RunID: id}}
}

// size estimates the memory that a run takes.
func (r *run) size() int {
	if r.history == nil {
		return r.bytes
	}
	return r.bytes + r.history.bytes
}

var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// newRun returns a run that has no entries. Its id sorts by time, which keeps
// the ledger's index compact, and cannot be guessed.
func newRun(pack *policy.Pack) *run {
	random := uuid.Must(uuid.NewV7())
	id := idEncoding.EncodeToString(random[:])
	return &run{state: policy.NewRun(pack, id), chain: trace.Chain{RunID: id}}
}

var errRunUnknown = &policy.Error{Code: pb.CodeRunUnknown, Message: "there is no such run in this server's ledger"}

// errUnreadable marks a fault in one run's entries, which other runs do not share.
var errUnreadable = errors.New("the run cannot be rebuilt")

// A brokenChain is the first of a run's stored entries that does not verify.
type brokenChain struct {
	runID    string
	sequence uint32
	cause    error
}

func (b brokenChain) Error() string {
	return fmt.Sprintf("event %d of run %s does not verify", b.sequence, b.runID)
}

func (b brokenChain) Unwrap() []error { return []error{errUnreadable, b.cause} }

// with calls use on an up-to-date run, which nobody else in this process has.
func (rs *runs) with(ctx context.Context, id string, use func(*run) error) error {
	if id == "" || len(id) > pb.MaxLabelBytes {
		return errRunUnknown
	}
	r := rs.cache.acquire(id)
	defer rs.cache.release(id, r)
	select {
	case r.lock <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	sound := false
	defer func() {
		if !sound {
			r.forget()
		}
		<-r.lock
	}()
	if err := rs.catchUp(ctx, r); err != nil {
		// A caller that gives up leaves whole entries folded, for the next to go on from.
		sound = ctx.Err() != nil && errors.Is(err, ctx.Err())
		return err
	}
	err := use(r)
	_, refused := errors.AsType[*policy.Error](err)                     // and so changed nothing
	sound = err == nil || refused || errors.Is(err, ledger.ErrConflict) // commit has rolled back
	return err
}

// forget drops all that is known of a run, so that it is rebuilt from the ledger.
func (r *run) forget() {
	r.history = nil
	r.clear()
}

// rollBack drops a state that has folded events which the ledger did not get. A
// state cannot unfold them, so it is folded anew at its next use. Where that
// happens once it tends to happen again, so from now on the run keeps its history.
func (r *run) rollBack() {
	if r.history == nil {
		r.history = newHistory(r.chain.RunID)
	}
	r.clear()
}

func (r *run) clear() { r.state, r.chain, r.bytes = nil, trace.Chain{RunID: r.chain.RunID}, 0 }

func (rs *runs) catchUp(ctx context.Context, r *run) error {
	if r.state == nil && r.history != nil {
		if err := rs.refold(ctx, r); err != nil {
			return err
		}
	}
	decoded, hasTurn := 0, false
	for {
		page, err := rs.store.Read(ctx, r.chain.RunID, int64(r.chain.Sequence))
		switch {
		case err != nil:
			return err
		case len(page) == 0 && r.state == nil:
			return errRunUnknown
		case len(page) == 0:
			return nil
		}
		decoded += decodedBytes(page)
		if decoded > largeRunBytes && !hasTurn {
			select {
			case rs.rebuilding <- struct{}{}:
				defer func() { <-rs.rebuilding }()
				hasTurn = true
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		for _, record := range page {
			if err := rs.apply(ctx, r, record.Entry); err != nil {
				return fmt.Errorf("run %s, event %d: %w", record.RunId, record.Sequence, err)
			}
		}
	}
}

func decodedBytes(page []ledger.Record) (bytes int) {
	for _, record := range page {
		bytes += eventBytes(record.Entry)
	}
	return bytes
}

// apply verifies and folds the run's next entry. The chain moves only with the state.
func (rs *runs) apply(ctx context.Context, r *run, entry *pb.Entry) error {
	chain := r.chain
	if err := chain.FollowFull(entry); err != nil {
		return brokenChain{chain.RunID, chain.Sequence + 1, err}
	}
	event, err := trace.Open(entry)
	if err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	if err := rs.fold(ctx, r, event, entry.Timestamp.AsTime()); err != nil {
		return err
	}
	r.chain = chain
	r.bytes += stateBytes(entry, event)
	r.history.add(entry, event)
	return nil
}

func (rs *runs) fold(ctx context.Context, r *run, event *pb.Event, at time.Time) error {
	if r.state == nil {
		pack, err := rs.packs.revision(ctx, event.GetObservation().GetRevision())
		if err != nil {
			return err
		}
		r.state, r.startedBy = policy.NewRun(pack, r.chain.RunID), event.GetObservation().GetStartedBy()
	}
	r.last = at
	return r.state.Apply(event, at)
}

// appended notes that the ledger has got events which the state had folded already.
func (r *run) appended(entries []*pb.Entry, events []*pb.Event) {
	r.last = entries[0].Timestamp.AsTime()
	if entries[0].Sequence == 1 { // a new run is not cached
		return
	}
	for i, entry := range entries {
		r.bytes += stateBytes(entry, events[i])
	}
}

// clamp keeps a run's time from going backwards when the clock is set back.
func (r *run) clamp(now time.Time) time.Time {
	if now = now.UTC().Truncate(time.Microsecond); now.Before(r.last) {
		return r.last
	}
	return now
}
