package server

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// The names of a caller with no token, and of the data folder's own token.
const (
	anonymousName = "agent"
	rootName      = "operator"
)

const (
	// tokenPoll is how often the ledger's tokens are read.
	tokenPoll = time.Second
	// tokenLease is how long one reading is believed. Past it a call waits for
	// another, so a replica that cannot read the ledger honours no revoked token.
	tokenLease = 2 * tokenPoll
)

var (
	errTokenInvalid  = &policy.Error{Code: pb.CodeTokenInvalid, Message: "the token is not one of this server's, or it was revoked"}
	errTokenRequired = &policy.Error{Code: pb.CodeTokenRequired, Message: "this server's agents have tokens, so every call needs one"}
)

// A caller is the holder of a token. Its name is recorded, and scopes request ids.
type caller struct {
	*pb.Token
	usage
	// welcome ends, with the reason as its cause, once the caller may call no more.
	welcome context.Context
	dismiss context.CancelCauseFunc
}

func newCaller(token *pb.Token, limits Limits) *caller {
	c := &caller{Token: token, usage: usage{rate: limits.limiter()}}
	c.welcome, c.dismiss = context.WithCancelCause(context.Background())
	return c
}

type callerKey struct{}

func callerOf(ctx context.Context) *caller { return ctx.Value(callerKey{}).(*caller) }

func (c *caller) mayUse(pack string) bool { return len(c.Packs) == 0 || slices.Contains(c.Packs, pack) }

func (c *caller) mayReach(r *run) bool { return c.Role != pb.Role_ROLE_AGENT || c.Name == r.startedBy }

// A tokenHash stands for a token. Tokens are long and random, so a fast hash will
// do, and the time that a look-up takes says nothing about one.
type tokenHash = [sha256.Size]byte

// callers tells who holds a token, from a copy of the ledger's tokens.
type callers struct {
	store           ledger.Store
	limits          Limits
	rootHash        tokenHash
	root, anonymous *caller
	localToken      string
	localHash       tokenHash
	local           *caller // as anonymous, but never turned away

	reading chan struct{} // a lock that a call can give up on
	roll    atomic.Pointer[roll]
}

// A roll is the ledger's good tokens, as they were at a time or later.
type roll struct {
	at     time.Time
	byHash map[tokenHash]*caller
}

func newCallers(ctx context.Context, store ledger.Store, rootToken string, limits Limits) (*callers, error) {
	cs := &callers{
		store: store, limits: limits, rootHash: sha256.Sum256([]byte(rootToken)), reading: make(chan struct{}, 1),
		root:      newCaller(&pb.Token{Name: rootName, Role: pb.Role_ROLE_OPERATOR}, limits),
		anonymous: newCaller(&pb.Token{Name: anonymousName, Role: pb.Role_ROLE_AGENT}, limits),
		local:     newCaller(&pb.Token{Name: anonymousName, Role: pb.Role_ROLE_AGENT}, limits),
	}
	cs.localToken = datadir.NewToken()
	cs.localHash = sha256.Sum256([]byte(cs.localToken))
	cs.roll.Store(new(roll))
	return cs, cs.refresh(ctx)
}

// LocalAgentToken returns a token with the rights that a caller with none has until
// agents have tokens. It is stored nowhere, and no other server takes it. It is for
// the process that runs the server, which could read the operator's token anyway.
func (s *Server) LocalAgentToken() string { return s.service.callers.localToken }

// identify returns the caller who sent these authorization headers. A wrong
// token is an error, not a quiet demotion.
func (cs *callers) identify(ctx context.Context, header []string) (*caller, error) {
	arrived := time.Now()
	if len(header) == 0 {
		if _, err := cs.since(ctx, arrived.Add(-tokenLease)); err != nil {
			return nil, err
		}
		return cs.anonymous, context.Cause(cs.anonymous.welcome)
	}
	scheme, token, _ := strings.Cut(header[0], " ")
	if len(header) > 1 || !strings.EqualFold(scheme, "Bearer") {
		return nil, errTokenInvalid
	}
	hash := sha256.Sum256([]byte(strings.TrimSpace(token)))
	switch hash {
	case cs.rootHash:
		return cs.root, nil
	case cs.localHash:
		return cs.local, nil
	}
	// The second look finds a token that another replica has only just made.
	for _, age := range []time.Duration{tokenLease, 0} {
		r, err := cs.since(ctx, arrived.Add(-age))
		if err != nil {
			return nil, err
		}
		if c := r.byHash[hash]; c != nil {
			return c, nil
		}
	}
	return nil, errTokenInvalid
}

// required reports whether every call needs a token. It never turns false again.
func (cs *callers) required() bool { return cs.anonymous.welcome.Err() != nil }

func (cs *callers) refresh(ctx context.Context) error {
	_, err := cs.since(ctx, time.Now())
	return err
}

// since returns a roll that was read after a time. Callers who wait share one
// reading, so a flood of wrong tokens makes one query at a time.
func (cs *callers) since(ctx context.Context, at time.Time) (*roll, error) {
	if r := cs.roll.Load(); r.at.After(at) {
		return r, nil
	}
	select {
	case cs.reading <- struct{}{}:
		defer func() { <-cs.reading }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	old := cs.roll.Load()
	if old.at.After(at) {
		return old, nil
	}
	r := &roll{at: time.Now(), byHash: map[tokenHash]*caller{}}
	stored, err := cs.store.Tokens(ctx)
	if err != nil {
		return nil, err
	}
	for _, t := range stored {
		token := describe(t)
		if token.Role == pb.Role_ROLE_AGENT {
			cs.anonymous.dismiss(errTokenRequired)
		}
		if token.RevokedAt == nil && len(t.Hash) == sha256.Size {
			hash := tokenHash(t.Hash)
			if r.byHash[hash] = old.byHash[hash]; r.byHash[hash] == nil {
				r.byHash[hash] = newCaller(token, cs.limits)
			}
		}
	}
	cs.roll.Store(r)
	for hash, c := range old.byHash {
		if r.byHash[hash] == nil {
			c.dismiss(errTokenInvalid)
		}
	}
	return r, nil
}
