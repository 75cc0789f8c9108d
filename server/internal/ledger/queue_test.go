package ledger

import (
	"testing"
	"testing/synctest"
	"time"
)

// The clock is synctest's, which moves only while every goroutine waits.
func TestABatchWaitsOnlyForCallersWhoAreAbout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const soon = maxGatherWait / 3
		q := queue{appends: make(chan *pendingAppend)}
		for _, step := range []struct {
			what            string
			waiting, coming int // besides the writer
			size            int
			took            time.Duration
		}{
			{"a lone caller", 0, 0, 1, 0},
			{"a crowd", 19, 0, 20, 0},
			{"half of the crowd", 9, 0, 10, 0},
			{"fewer, with the rest on their way", 2, 7, 10, soon},
			{"the first after the crowd has gone", 0, 0, 1, maxGatherWait},
			{"the next", 0, 0, 1, 0},
			{"the most that a batch takes", maxBatch + fullBatch - 2, 0, maxBatch, 0},
			{"those that it left, which are enough", 0, 0, fullBatch, 0},
		} {
			join := func() { q.appends <- new(pendingAppend) }
			for range step.waiting {
				go join()
			}
			for range step.coming {
				time.AfterFunc(soon, join)
			}
			synctest.Wait()
			began := time.Now()
			size := len(q.gather(new(pendingAppend)))
			if took := time.Since(began); size != step.size || took != step.took {
				t.Errorf("%s: a batch of %d after %v, want %d after %v",
					step.what, size, took, step.size, step.took)
			}
		}
	})
}
