package mcpgate

import (
	"context"
	"encoding/json"
	"sync"

	pb "example.com/interlock/proto/interlock/v1"
)

// A flight is a call that identical ones wait behind, until it is known whether it
// needs an approval. If it does they share its result: they are most likely a client
// that gave up without saying so, and only one of them could spend the approval.
type flight struct {
	progress *progress
	release  func() // lets those behind it go; a second call does nothing

	asked    chan struct{} // closed once approval is set
	approval string
	answered context.Context // done once an operator is no longer waited for
	answer   context.CancelFunc
	departed bool

	released chan struct{}
	shared   bool
	result   any
	err      error
}

type flightKey struct{}

// board returns a flight for the caller to lead, or else one whose result is the caller's.
func (g *gateway) board(ctx context.Context, action string, arguments json.RawMessage, p *progress) (_ *flight, leads bool) {
	key := [2]string{action, string(arguments)}
	if value := any(nil); json.Unmarshal(arguments, &value) == nil {
		ordered, _ := json.Marshal(value) // it has just been read from JSON
		key[1] = string(ordered)
	}
	own := &flight{progress: p, asked: make(chan struct{}), released: make(chan struct{})}
	own.answered, own.answer = context.WithCancel(context.Background())
	own.release = sync.OnceFunc(func() {
		g.flights.Delete(key)
		close(own.released)
	})
	for {
		found, taken := g.flights.LoadOrStore(key, own)
		if !taken {
			return own, true
		}
		ahead := found.(*flight)
		select {
		case <-ahead.asked:
			p.await(ctx, ahead)
		case <-ahead.answered.Done():
		case <-ctx.Done():
		}
		select {
		case <-ctx.Done():
			return &flight{err: ctx.Err()}, false
		case <-ahead.released:
		}
		if ahead.shared {
			return ahead, false
		}
	}
}

// announce is told, on the goroutine of a flight, that it waits for an operator.
func (g *gateway) announce(ctx context.Context, pending *pb.Approval) (wait bool, _ error) {
	f := ctx.Value(flightKey{}).(*flight)
	f.approval = pending.ApprovalId
	close(f.asked)
	g.log("%s waits for an operator: interlock approvals approve %s", pending.Proposal.GetAction(), f.approval)
	go f.progress.await(ctx, f)
	return true, nil
}

// depart marks the flight as allowed.
func (f *flight) depart() {
	f.answer()
	if f.departed = true; f.approval == "" {
		f.release()
	}
}

// land ends the flight. If its caller gave up first, the approval is still there
// for the next in line.
func (f *flight) land(result any, err error, gaveUp bool) {
	if f.approval != "" && (f.departed || !gaveUp) {
		f.shared, f.result, f.err = true, result, err
	}
	f.answer()
	f.release()
}
