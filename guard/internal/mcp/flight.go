package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// A client that times out sends the same cancellation as a user who means it. So an
// approved call runs on for a little while, and its result waits for the retry.
const (
	retryGrace = 5 * time.Second
	resultKept = 10 * time.Minute
)

// A flight is a call that identical ones wait behind, until it is known whether it
// needs an approval. If it does they share its result: they are most likely a client
// that has given up, and only one of them could spend the approval.
type flight struct {
	caller   context.Context
	progress *progress
	riders   atomic.Int32 // the calls that wait behind it
	leave    func()       // takes it off the board

	asked    chan struct{}          // closed once approval is set
	approval atomic.Pointer[string] // the one that is waited for; nil if it needs none
	waiting  context.Context        // done once no operator is waited for
	endWait  context.CancelFunc
	abort    context.CancelFunc // nil until an approved call departs

	released chan struct{}
	release  func()
	shared   bool
	result   any
	err      error
}

// flightKey is the same for calls that differ only in how their JSON is written.
func flightKey(action string, arguments []byte) [2]string {
	if value := any(nil); json.Unmarshal(arguments, &value) == nil {
		arguments, _ = json.Marshal(value) // it has just been read from JSON
	}
	return [2]string{action, string(arguments)}
}

// board returns a flight for the caller to lead, or else one whose result is the caller's.
func (g *gateway) board(ctx context.Context, action string, arguments []byte, p *progress) (_ *flight, leads bool) {
	key := flightKey(action, arguments)
	own := &flight{caller: ctx, progress: p, asked: make(chan struct{}), released: make(chan struct{})}
	own.waiting, own.endWait = context.WithCancel(context.Background())
	own.leave = func() { g.flights.CompareAndDelete(key, own) }
	own.release = sync.OnceFunc(func() { close(own.released) })
	for {
		found, taken := g.flights.LoadOrStore(key, own)
		if !taken {
			return own, true
		}
		switch ahead := found.(*flight); {
		case !ahead.ride(ctx, p):
			return &flight{err: ctx.Err()}, false
		case ahead.shared:
			ahead.leave()
			return ahead, false
		}
	}
}

// ride waits behind a flight, and reports whether its caller is still there.
func (f *flight) ride(ctx context.Context, p *progress) bool {
	f.riders.Add(1)
	defer f.riders.Add(-1)
	select {
	case <-f.asked:
		p.await(ctx, f)
	case <-f.released:
	case <-ctx.Done():
	}
	select {
	case <-f.released:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// decided is told of each decision, on the goroutine of its flight.
func (g *gateway) decided(req *pb.AuthorizeRequest, resp *pb.AuthorizeResponse) {
	if resp.Verdict != pb.Verdict_VERDICT_NEEDS_APPROVAL || resp.ApprovalId == req.ApprovalId {
		return
	}
	call := req.GetToolCall()
	g.log("%s needs an operator: interlock approvals approve %s", cmp.Or(call.GetName(), req.GetProposal().GetAction()), resp.ApprovalId)
	if call == nil { // the approval that it spent has given way to a new one
		for _, found := range g.flights.Range {
			if f := found.(*flight); f.awaited() == req.ApprovalId {
				f.approval.Store(&resp.ApprovalId)
			}
		}
		return
	}
	if found, ok := g.flights.Load(flightKey(call.Name, []byte(call.Arguments))); ok {
		f := found.(*flight)
		f.approval.Store(&resp.ApprovalId)
		close(f.asked)
		go f.progress.await(f.caller, f)
	}
}

// awaited returns the id of the flight's approval, or "" if it needs none.
func (f *flight) awaited() string {
	if id := f.approval.Load(); id != nil {
		return *id
	}
	return ""
}

// depart marks the flight as allowed, and returns the context to forward it in.
func (f *flight) depart(life context.Context) context.Context {
	if f.endWait(); f.awaited() == "" {
		f.leave()
		f.release()
		return f.caller
	}
	ctx, abort := context.WithCancel(life)
	f.abort = abort
	context.AfterFunc(f.caller, func() {
		defer abort()
		for wanted := true; wanted; wanted = f.riders.Load() > 0 {
			select {
			case <-time.After(retryGrace):
			case <-ctx.Done():
				return
			}
		}
	})
	return ctx
}

// land ends the flight. If its caller gave up before it departed, the approval is
// still there for the next in line.
func (f *flight) land(result any, err error) {
	gaveUp, departed := f.caller.Err() != nil, f.abort != nil
	if departed || f.awaited() != "" && !gaveUp {
		f.shared, f.result, f.err = true, result, err
	}
	if departed {
		f.abort()
	}
	if departed && gaveUp {
		time.AfterFunc(resultKept, f.leave)
	} else {
		f.leave()
	}
	f.endWait()
	f.release()
}
