package ledger

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/tally"
)

// Tallies and run keys are shared by runs, so a run's own chain cannot guard them. The writer
// reads each that a batch needs once, under the lock. It takes the appends through them in
// order, and writes each back once. So callers who race for a budget conflict only at its limit.

// sharedRows are those of one batch, by their keys in the tables.
type sharedRows struct {
	tallies map[Share]*tallyRow
	keys    map[string]*keyRow
}

type tallyRow struct {
	tally.Tally
	damaged, changed bool
}

type keyRow struct {
	LastRun
	damaged, changed bool
}

// isShared reports whether the append depends on more than its own run.
func (q *pendingAppend) isShared() bool { return len(q.draws) > 0 || q.key != nil }

// newSharedRows returns the rows that a batch needs, still unread, or nil if it needs none.
func newSharedRows(batch []*pendingAppend) *sharedRows {
	if !slices.ContainsFunc(batch, (*pendingAppend).isShared) {
		return nil
	}
	s := &sharedRows{tallies: map[Share]*tallyRow{}, keys: map[string]*keyRow{}}
	for _, q := range batch {
		for _, d := range q.draws {
			if s.tallies[d.Share] == nil {
				s.tallies[d.Share] = new(tallyRow)
			}
		}
		if q.key != nil {
			s.keys[string(q.key.key())] = new(keyRow)
		}
	}
	return s
}

// A scanner is a row of either driver.
type scanner interface{ Scan(values ...any) error }

// A keyedRead is a query that an engine completes with a condition on the column key.
type keyedRead struct {
	query string
	keys  [][]byte
	scan  func(scanner) error
}

// reads returns the queries that fill the rows.
func (s *sharedRows) reads() []keyedRead {
	tallies := keyedRead{query: `SELECT key, tally FROM tallies`, scan: s.scanTally}
	for share := range s.tallies {
		tallies.keys = append(tallies.keys, share.key())
	}
	keys := keyedRead{query: `SELECT key, run_id, legacy FROM run_keys`, scan: s.scanKey}
	for key := range s.keys {
		keys.keys = append(keys.keys, []byte(key))
	}
	return slices.DeleteFunc([]keyedRead{tallies, keys}, func(r keyedRead) bool { return r.keys == nil })
}

func (s *sharedRows) scanTally(row scanner) error {
	var key, encoded []byte
	if err := row.Scan(&key, &encoded); err != nil {
		return err
	}
	t, err := tally.Decode(encoded)
	*s.tallies[shareOf(key)] = tallyRow{Tally: t, damaged: err != nil}
	return nil
}

func (s *sharedRows) scanKey(row scanner) error {
	var key, legacy []byte
	var runID string
	if err := row.Scan(&key, &runID, &legacy); err != nil {
		return err
	}
	last, err := decodeLastRun(runID, legacy)
	*s.keys[string(key)] = keyRow{LastRun: last, damaged: err != nil}
	return nil
}

// apply marks the appends that conflict with the rows, and returns what the others change in
// them. Every other conflict must be marked already, so that those others are sure to be stored.
func (s *sharedRows) apply(batch []*pendingAppend) ([]insertion, error) {
	for _, q := range batch {
		q.conflict = q.conflict || !s.areAsFoundBy(q)
		if !q.conflict {
			s.change(q)
		}
	}
	return s.changes()
}

// areAsFoundBy takes a damaged row for a conflict. Its caller then reads it, and gets the error.
func (s *sharedRows) areAsFoundBy(q *pendingAppend) bool {
	for _, d := range q.draws {
		if row := s.tallies[d.Share]; row.damaged || !d.holdsIn(row.Tally) {
			return false
		}
	}
	if q.key == nil || q.first != 1 {
		return true
	}
	row := s.keys[string(q.key.key())]
	return !row.damaged && row.Equal(q.key.After)
}

func (s *sharedRows) change(q *pendingAppend) {
	for _, d := range q.draws {
		if row := s.tallies[d.Share]; d.Adds && d.Amount.Sign() > 0 {
			row.Tally, row.changed = row.Plus(d.Amount, d.At, d.Window), true
		}
	}
	if q.key == nil {
		return
	}
	if row := s.keys[string(q.key.key())]; q.first == 1 || row.ID == q.runID {
		row.LastRun, row.changed = LastRun{ID: q.runID, Legacy: q.key.Legacy}, true
	}
}

const (
	replaceTally = `ON CONFLICT (key) DO UPDATE SET tally = excluded.tally, changed = excluded.changed`
	replaceKey   = `ON CONFLICT (key) DO UPDATE SET
		run_id = excluded.run_id, legacy = excluded.legacy, restricts = excluded.restricts`
)

func (s *sharedRows) changes() ([]insertion, error) {
	tallies := insertion{table: talliesTable, onConflict: replaceTally}
	for share, row := range s.tallies {
		if row.changed {
			tallies.values = append(tallies.values, share.key(), nanos(row.Last()), row.Encode())
		}
	}
	keys := insertion{table: runKeysTable, onConflict: replaceKey}
	for key, row := range s.keys {
		if !row.changed {
			continue
		}
		legacy, err := proto.Marshal(row.Legacy)
		if err != nil {
			return nil, err
		}
		keys.values = append(keys.values, []byte(key), row.ID, blob(legacy), restricts(row.Legacy))
	}
	isEmpty := func(in insertion) bool { return in.rows() == 0 }
	return slices.DeleteFunc([]insertion{tallies, keys}, isEmpty), nil
}
