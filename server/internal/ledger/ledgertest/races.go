package ledgertest

import (
	"errors"
	"fmt"
	"sync"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// race makes many appends at once through two stores, and checks that the
// ledger holds exactly the one that was told it had won.
func (s *suite) race(appendOf func(racer string) ledger.Append) {
	stores := []ledger.Store{s.store, s.open()}
	appends := make([]ledger.Append, 40)
	errs := make([]error, len(appends))
	var racers sync.WaitGroup
	for i := range appends {
		appends[i] = appendOf(fmt.Sprint("racer", i))
		racers.Go(func() { errs[i] = stores[i%2].Append(s.Context(), appends[i]) })
	}
	racers.Wait()
	winners := 0
	for i, err := range errs {
		if !errors.Is(err, ledger.ErrConflict) {
			s.ok(err)
			s.holds("", 0, appends[i].Entries)
			winners++
		}
	}
	s.equal("winners", winners, 1)
}

func raceForSequence(s *suite) {
	s.race(func(racer string) ledger.Append {
		a := Entries("a", 1, 2)
		hash := fmt.Sprintf("%x", racer)
		a.Entries[0].Hash, a.Entries[1].Hash = hash, hash
		return a
	})
}

func raceForAnswer(s *suite) {
	s.race(func(racer string) ledger.Append {
		a := Entries(racer, 1, 1)
		a.Answer = &ledger.Answer{
			Caller:    "agent",
			RequestID: "r",
			Digest:    []byte("d"),
			Sealed:    []byte(racer),
		}
		return a
	})
}

// raceWithReader fails a store that hands out cursors in another order than it commits.
func raceWithReader(s *suite) {
	const runs, length = 8, 15
	stores := []ledger.Store{s.store, s.open()}
	writeRun := func(store ledger.Store, runID string) error {
		for n := uint32(1); n <= length; n++ {
			if err := store.Append(s.Context(), Entries(runID, n, n)); err != nil {
				return err
			}
		}
		return nil
	}
	finished := make(chan error, runs)
	for i := range runs {
		go func() { finished <- writeRun(stores[i%2], fmt.Sprint("run", i)) }()
	}
	seen := map[string][]*pb.Entry{}
	var after int64
	for {
		allWritten := len(finished) == runs // before the read, which then has everything
		entries, cursors := s.read("", after)
		for i, e := range entries {
			seen[e.RunId] = append(seen[e.RunId], e)
			after = cursors[i]
		}
		if allWritten {
			break
		}
	}
	for i := range runs {
		s.ok(<-finished)
		id := fmt.Sprint("run", i)
		s.equal(id, seen[id], Entries(id, 1, length).Entries)
	}
}
