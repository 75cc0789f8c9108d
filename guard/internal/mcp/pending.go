package mcp

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"
)

// A client that times out sends the same cancellation as a user who means it. So an
// approved call runs on for a little while, and its result waits for the retry.
const (
	retryGrace = 5 * time.Second
	resultKept = 10 * time.Minute
)

// A pendingCall is a call that identical ones wait behind, until it is known whether
// it needs an approval. If it does they share its result: they are most likely a client
// that has given up, and only one of them could spend the approval.
type pendingCall struct {
	caller     context.Context // of the request that leads the call
	progress   *progress
	followers  atomic.Int32 // the identical calls that wait behind it
	unregister func()       // keeps later calls from finding it

	approvalAsked  chan struct{}          // closed once approval is set
	approval       atomic.Pointer[string] // the id that is waited for; nil if it needs none
	waiting        context.Context        // done once no operator is waited for
	endWait        context.CancelFunc
	cancelApproved context.CancelFunc // nil until an approved call is forwarded

	// Once released is closed, the followers take result and err if they are shared,
	// and otherwise go ahead by themselves.
	released chan struct{}
	release  func()
	shared   bool
	result   any
	err      error
}

// A callKey is the same for calls that differ only in how their JSON is written.
type callKey struct {
	action    string
	arguments string
}

func keyOf(action string, arguments []byte) callKey {
	var value any
	if err := json.Unmarshal(arguments, &value); err != nil {
		return callKey{action, string(arguments)}
	}
	canonical, _ := json.Marshal(value) // it has just been read from JSON
	return callKey{action, string(canonical)}
}

// pendingCalls are those of one connection. They are safe for concurrent use.
type pendingCalls struct {
	byKey sync.Map // of *pendingCall, by callKey
}

// leadOrJoin returns a call for the caller to lead and then finish, or else a finished
// one whose result is the caller's. It fails only if ctx ends meanwhile.
func (calls *pendingCalls) leadOrJoin(
	ctx context.Context, key callKey, p *progress,
) (call *pendingCall, leads bool, err error) {
	own := &pendingCall{
		caller:        ctx,
		progress:      p,
		approvalAsked: make(chan struct{}),
		released:      make(chan struct{}),
	}
	own.waiting, own.endWait = context.WithCancel(context.Background())
	own.unregister = func() { calls.byKey.CompareAndDelete(key, own) }
	own.release = sync.OnceFunc(func() { close(own.released) })

	for {
		found, taken := calls.byKey.LoadOrStore(key, own)
		if !taken {
			return own, true, nil
		}
		ahead := found.(*pendingCall)
		if err := ahead.follow(ctx, p); err != nil {
			return nil, false, err
		}
		if ahead.shared {
			ahead.unregister()
			return ahead, false, nil
		}
	}
}

// setApproval tells a call, and its followers, which approval it waits for.
func (calls *pendingCalls) setApproval(key callKey, id string) {
	found, ok := calls.byKey.Load(key)
	if !ok {
		return
	}
	call := found.(*pendingCall)
	call.approval.Store(&id)
	close(call.approvalAsked)
	go call.progress.reportWait(call.caller, call)
}

// replaceApproval is for an approval that, once spent, has given way to a new one.
func (calls *pendingCalls) replaceApproval(spent, next string) {
	for _, found := range calls.byKey.Range {
		call := found.(*pendingCall)
		if call.approvalID() == spent {
			call.approval.Store(&next)
		}
	}
}

// follow waits until the call releases its followers, or ctx ends.
func (c *pendingCall) follow(ctx context.Context, p *progress) error {
	c.followers.Add(1)
	defer c.followers.Add(-1)
	select {
	case <-c.approvalAsked:
		p.reportWait(ctx, c)
	case <-c.released:
	case <-ctx.Done():
	}
	select {
	case <-c.released:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// approvalID returns "" if the call needs no approval.
func (c *pendingCall) approvalID() string {
	if id := c.approval.Load(); id != nil {
		return *id
	}
	return ""
}

// markAllowed returns the context to forward the call in. That of an approved call
// outlasts its caller, but not life.
func (c *pendingCall) markAllowed(life context.Context) context.Context {
	c.endWait()
	if c.approvalID() == "" {
		c.unregister()
		c.release()
		return c.caller
	}
	ctx, cancel := context.WithCancel(life)
	c.cancelApproved = cancel
	context.AfterFunc(c.caller, func() {
		c.waitUntilUnwanted(ctx)
		cancel()
	})
	return ctx
}

// waitUntilUnwanted returns once a period of grace ends with no retry waiting for the
// call, or ctx ends.
func (c *pendingCall) waitUntilUnwanted(ctx context.Context) {
	for {
		select {
		case <-time.After(retryGrace):
		case <-ctx.Done():
			return
		}
		if c.followers.Load() == 0 {
			return
		}
	}
}

// finish ends the call. If its caller gave up before it was forwarded, the approval is
// still there for the next in line.
func (c *pendingCall) finish(result any, err error) {
	gaveUp := c.caller.Err() != nil
	approved := c.cancelApproved != nil
	waitedToTheEnd := c.approvalID() != "" && !gaveUp
	if approved || waitedToTheEnd {
		c.shared = true
		c.result, c.err = result, err
	}
	if approved {
		c.cancelApproved()
	}
	if approved && gaveUp {
		time.AfterFunc(resultKept, c.unregister)
	} else {
		c.unregister()
	}
	c.endWait()
	c.release()
}
