// Package runstore gives calls the state of runs, and appends what they add to the
// ledger. A call checks a run out, lets package policy work on its state, appends the
// events that result, and releases it.
//
// It keeps states in a cache between calls, but the cache is never the truth: a
// checkout catches up with the ledger first, and an append from stale state conflicts.
// It knows nothing of callers, and decides nothing.
package runstore

import (
	"context"
	"errors"
	"runtime"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// Packs finds the revision of a pack that a run began on.
type Packs interface {
	Revision(ctx context.Context, revision string) (*policy.Pack, error)
}

// A Store is the runs of one ledger. It is safe for concurrent use.
type Store struct {
	ledger ledger.Store
	packs  Packs
	cache  *cache
	// rebuildLimiter has a place for each processor. More large runs at once would be
	// ready no sooner, and no cache bounds those that are in use.
	rebuildLimiter chan struct{}
}

// New returns a store whose cache takes cacheBytes besides its largest run, or a
// default if that is not positive.
func New(store ledger.Store, packs Packs, cacheBytes int) *Store {
	if cacheBytes <= 0 {
		cacheBytes = defaultCacheBytes
	}
	return &Store{
		ledger:         store,
		packs:          packs,
		cache:          newCache(cacheBytes),
		rebuildLimiter: make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
}

// CheckOut returns a run that is up to date with the ledger. Nobody else in this
// process has it until Release.
func (s *Store) CheckOut(ctx context.Context, id string) (*Run, error) {
	if id == "" || len(id) > pb.MaxLabelBytes {
		return nil, ErrUnknown
	}
	r, err := s.lock(ctx, id)
	if err != nil {
		return nil, err
	}
	defer func() {
		if p := recover(); p != nil {
			s.discard(r)
			panic(p)
		}
	}()

	err = s.catchUp(ctx, r)
	switch {
	case err == nil:
		return r, nil
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		// A caller that gives up leaves whole entries folded, for the next to go on from.
		s.unlock(r)
	default:
		s.discard(r)
	}
	return nil, err
}

// CheckOutCached is CheckOut with no look at the ledger, so the run may be behind it. Believe
// nothing of its state until an Append has succeeded.
//
// A conflict costs a rebuild. So it returns nil for a run that has had one, or is large, as
// for one that is not cached.
func (s *Store) CheckOutCached(ctx context.Context, id string) *Run {
	r, err := s.lock(ctx, id)
	if err != nil {
		return nil
	}
	if r.state == nil || r.history != nil || r.bytes > largeRunBytes {
		s.unlock(r)
		return nil
	}
	return r
}

// Release ends a checkout. Defer it directly, so that it sees a panic, and with the
// address of the function's error result:
//
//	defer runs.Release(run, &err)
//
// The run's state stays in the cache only if it is known to agree with the ledger. After
// a panic, or a failure that may have left it ahead or behind, it is rebuilt at its next
// use. A run from NewRun is not cached, so to release it does nothing.
func (s *Store) Release(r *Run, result *error) {
	if r.lock == nil {
		return
	}
	if p := recover(); p != nil {
		s.discard(r)
		panic(p)
	}
	if !isKnownOutcome(*result) {
		s.discard(r)
		return
	}
	if r.ahead {
		r.invalidate()
	}
	if r.state != nil { // these were for one call, and the cache does not count them
		r.state.UseData(nil)
		r.state.UseBudgets(nil)
	}
	s.unlock(r)
}

// isKnownOutcome reports whether it is certain what the ledger got from a call: all of it on
// success, and nothing after a conflict or a policy.Error. Any other error may have come
// after the commit.
func isKnownOutcome(err error) bool {
	_, fromPolicy := errors.AsType[*policy.Error](err)
	return err == nil || fromPolicy || errors.Is(err, ledger.ErrConflict)
}

// lock waits for a run, which is empty if it was not cached.
func (s *Store) lock(ctx context.Context, id string) (*Run, error) {
	r := s.cache.acquire(id)
	select {
	case r.lock <- struct{}{}:
		return r, nil
	case <-ctx.Done():
		s.cache.release(id, r)
		return nil, ctx.Err()
	}
}

func (s *Store) unlock(r *Run) {
	id := r.chain.RunID // read first, because the next holder may replace the chain
	<-r.lock
	s.cache.release(id, r)
}

// discard unlocks a run, and drops all that is known of it.
func (s *Store) discard(r *Run) {
	r.history = nil
	r.dropState()
	s.unlock(r)
}
