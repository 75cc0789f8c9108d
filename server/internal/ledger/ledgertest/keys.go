package ledgertest

import (
	"fmt"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

var (
	chat       = ledger.RunKey{Pack: "shop", Caller: "agent", Key: "chat"}
	isOpen     = &pb.Legacy{Status: pb.RunStatus_RUN_STATUS_OPEN, PrincipalDigest: []byte{0, 1}}
	hasExpired = &pb.Legacy{Status: expired, Inheritance: &pb.Inheritance{RunId: "a"}}
	isTainted  = &pb.Legacy{Status: expired, Inheritance: &pb.Inheritance{ReadUntrusted: true}}
)

func keyed(runID string, sequence uint32, after ledger.LastRun, legacy *pb.Legacy) ledger.Append {
	a := Entries(runID, sequence, sequence)
	a.Key = &ledger.KeyUpdate{RunKey: chat, After: after, Legacy: legacy}
	return a
}

func (s *suite) lastRunIs(k ledger.RunKey, want ledger.LastRun) {
	s.Helper()
	got, err := s.store.LastRun(s.Context(), k)
	s.ok(err)
	s.equal("the last run", []any{got.ID, got.Legacy}, []any{want.ID, want.Legacy})
}

func runKeys(s *suite) {
	var none ledger.LastRun
	s.lastRunIs(chat, none)
	s.append(Entries("taken", 1, 1))
	s.conflicts(keyed("taken", 1, none, isOpen))
	s.append(keyed("a", 1, none, isOpen))
	s.conflicts(keyed("b", 1, none, isOpen))
	s.conflicts(keyed("a", 3, none, hasExpired))
	s.lastRunIs(chat, ledger.LastRun{ID: "a", Legacy: isOpen})
	for _, other := range []ledger.RunKey{
		{Pack: "till", Caller: "agent", Key: "chat"},
		{Pack: "shop", Caller: "other", Key: "chat"},
		{Pack: "shop", Caller: "agent", Key: "chat", Test: true},
		{Pack: "shop", Caller: "agent", Key: "Chat"},
	} {
		s.lastRunIs(other, none)
	}

	// An outcome that comes after the end changes the legacy under a start that has read it.
	s.append(keyed("a", 2, none, hasExpired))
	s.append(keyed("a", 3, none, isTainted))
	s.conflicts(keyed("b", 1, ledger.LastRun{ID: "a", Legacy: hasExpired}, isOpen))
	s.append(keyed("b", 1, ledger.LastRun{ID: "a", Legacy: isTainted}, isOpen))

	// One that comes later still is stored, and leaves the key to the new run.
	s.append(keyed("a", 4, none, hasExpired))
	s.store = s.open()
	s.lastRunIs(chat, ledger.LastRun{ID: "b", Legacy: isOpen})
}

func raceForKey(s *suite) {
	s.equal("winners", s.stored(40, func(i int) ledger.Append {
		return keyed(fmt.Sprint("racer", i), 1, ledger.LastRun{}, isOpen)
	}), 1)
	entries, _ := s.read("", 0)
	s.equal("entries", len(entries), 1)
	s.lastRunIs(chat, ledger.LastRun{ID: entries[0].RunId, Legacy: isOpen})
}
