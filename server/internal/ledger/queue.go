package ledger

import "time"

const (
	// maxBatch bounds how long the first append of a batch waits for the last.
	maxBatch = 256
	// fullBatch is the size past which a commit is too small a share to be worth waiting for more.
	fullBatch = 32
	// maxGatherWait is what one batch may lose by waiting for callers who have gone.
	maxGatherWait = 3 * time.Millisecond
)

// A queue is the appends that wait for a writer. Only the writer gathers from it.
type queue struct {
	appends chan *pendingAppend
	// callers estimates how many are at work: the largest batch since one was waited for in vain.
	callers int
}

// gather returns a batch that starts with own. A commit costs as much as many appends, so it
// waits for half of the callers. The other half keep the processors busy during the commit.
func (q *queue) gather(own *pendingAppend) []*pendingAppend {
	batch := q.drain([]*pendingAppend{own})
	if wanted := min(q.callers/2, fullBatch); len(batch) < wanted {
		batch = q.drain(q.await(batch, wanted))
	}
	q.callers = max(q.callers, len(batch))
	return batch
}

// await adds to a batch until it has the size that is wanted, or the time is up.
func (q *queue) await(batch []*pendingAppend, wanted int) []*pendingAppend {
	timeout := time.After(maxGatherWait)
	for len(batch) < wanted {
		select {
		case a := <-q.appends:
			batch = append(batch, a)
		case <-timeout:
			q.callers = 0
			return batch
		}
	}
	return batch
}

// drain adds to a batch the appends that are waiting already.
func (q *queue) drain(batch []*pendingAppend) []*pendingAppend {
	for len(batch) < maxBatch {
		select {
		case a := <-q.appends:
			batch = append(batch, a)
		default:
			return batch
		}
	}
	return batch
}
