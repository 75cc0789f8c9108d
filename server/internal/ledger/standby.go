package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
)

// PostgreSQL commits on the primary first, and then waits for a synchronous standby.
// If anything ends that wait, the commit becomes visible though a failover would
// lose it. So a row that can be read is not yet one that may be returned.
//
// Writers take turns and a standby receives their commits in order, so a write whose
// wait completes shows that the standby has all before it. A read that finds a later
// row makes such a write before it returns.

// postgresStamp is the column that a stamp is read from. It is null without a
// synchronous standby, and then there is nothing to wait for.
const postgresStamp = `CASE WHEN current_setting('synchronous_standby_names') <> ''
	THEN extract(epoch FROM pg_postmaster_start_time()) || ' ' || xmin END`

// A stamp says which transaction wrote a row, and on which server it was seen.
type stamp struct {
	server      string // when it started, which tells it from its successors
	transaction uint32
}

// covers reports whether a row was written no later than s. Transaction ids wrap
// around, so a very old row may seem to be later, which costs only a write.
func (s *stamp) covers(row stamp) bool {
	return s != nil && s.server == row.server && int32(s.transaction-row.transaction) >= 0
}

// stamps collect the stamp of each row that is scanned.
type stamps []stamp

func (all *stamps) Scan(src any) error {
	if src == nil {
		return nil
	}
	var s stamp
	if _, err := fmt.Sscan(fmt.Sprint(src), &s.server, &s.transaction); err != nil {
		return fmt.Errorf("read a row's stamp: %w", err)
	}
	*all = append(*all, s)
	return nil
}

// replication is how far the standby is known to have come.
type replication struct {
	last     atomic.Pointer[stamp]
	pingLock chan struct{} // so that readers share a write
}

// reached takes the stamps of a transaction whose commit has completed.
func (r *replication) reached(written stamps) {
	if len(written) > 0 {
		r.last.Store(&written[0])
	}
}

func (r *replication) has(rows stamps) bool {
	last := r.last.Load()
	return !slices.ContainsFunc(rows, func(row stamp) bool { return !last.covers(row) })
}

// replicated ends a read. It gives up the result unless the read succeeded, and
// the standby has the rows that were seen.
func replicated[T any](ctx context.Context, db *DB, result T, seen stamps, err error) (T, error) {
	var none T
	if err != nil {
		return none, err
	}
	if err := db.awaitStandby(ctx, seen); err != nil {
		return none, err
	}
	return result, nil
}

// awaitStandby returns nil once a failover cannot lose the rows that were read.
func (db *DB) awaitStandby(ctx context.Context, rows stamps) error {
	if db.replication.has(rows) {
		return nil
	}
	ctx, cancel := db.engine.withTimeout(ctx)
	defer cancel()
	select {
	case db.replication.pingLock <- struct{}{}:
		defer func() { <-db.replication.pingLock }()
	case <-ctx.Done():
		return fmt.Errorf("wait for the standby: %w", ctx.Err())
	}
	if db.replication.has(rows) {
		return nil
	}
	written, err := db.ping(ctx)
	if err != nil {
		return fmt.Errorf("wait for the standby: %w", err)
	}
	if len(written) == 0 || written[0].server != rows[0].server {
		return errors.New("PostgreSQL failed over, restarted or gave up its standby during a read")
	}
	return nil
}
