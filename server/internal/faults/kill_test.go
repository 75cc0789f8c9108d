//go:build linux

package faults_test

import (
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"example.com/interlock/server"
)

func TestKillLosesNoAnsweredDecision(t *testing.T) {
	onEachStore(t, func(t *testing.T, l server.Ledger) {
		pool := newAgentPool()
		answeredLate := 0
		for range *rounds {
			r := serve(t, l)
			stop := pool.start(t, r)
			awaitMore(t, "decisions", &pool.answers, 50+rand.Int64N(300))
			r.kill()
			stop()
			answered := pool.verdicts()
			answeredLate += len(audit(t, l, answered).verdicts) - len(answered)
		}
		pool.settle(t, serve(t, l))
		auditSettled(t, l, pool.verdicts())
		t.Logf("%d kills, %d decisions answered, "+
			"%d of them recorded before a kill and answered after it",
			*rounds, pool.answers.Load(), answeredLate)
	})
}

func TestUpkeepUnderLoad(t *testing.T) {
	onEachStore(t, func(t *testing.T, l server.Ledger) {
		ctx := t.Context()
		pool := newAgentPool()
		file := filepath.Join(t.TempDir(), "backup.db")
		stop := pool.start(t, serve(t, l))
		awaitMore(t, "decisions", &pool.answers, 400)
		before := pool.verdicts()
		ok(t, l.Backup(ctx, file))
		pruned := must(l.Prune(ctx, time.Now(), false))
		awaitMore(t, "decisions after pruning", &pool.answers, 100)
		stop()
		if pruned == 0 || pool.refusals.Load() > 0 {
			t.Errorf("%d runs were pruned, and %d calls refused", pruned, pool.refusals.Load())
		}
		audit(t, l, nil)

		restored := onSQLite(t)
		must(restored.Restore(ctx, server.Ledger{Store: file}))
		audit(t, restored, before)
	})
}
