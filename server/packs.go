package server

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"example.com/interlock/internal/document"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// cachedRevisions is how many revisions stay compiled for the runs that began on them.
const cachedRevisions = 64

// packs finds a compiled pack, by name for a new run and by revision for an old.
type packs struct {
	store   ledger.Store
	current atomic.Pointer[shelf]

	mu        sync.Mutex
	revisions *simplelru.LRU[string, *policy.Pack]
}

// A shelf is what new runs can use. It is replaced whole, and never changed.
type shelf struct {
	byName   map[string]*policy.Pack
	failures []*pb.ReloadError
}

func newPacks(store ledger.Store) *packs {
	p := &packs{store: store}
	p.revisions, _ = simplelru.NewLRU[string, *policy.Pack](cachedRevisions, nil) // fails only for a size below 1
	p.current.Store(new(shelf))
	return p
}

// SetPacks replaces the packs that new runs can use. Open runs keep their
// revision. Operators are shown the failures until the next call. After an error
// nothing has changed.
func (s *Server) SetPacks(ctx context.Context, all []*policy.Pack, failures ...*pb.ReloadError) error {
	p := s.service.packs
	next := &shelf{byName: map[string]*policy.Pack{}, failures: failures}
	for _, pack := range all {
		info := pack.Info()
		if next.byName[info.Name] != nil {
			return fmt.Errorf("two packs are called %s", info.Name)
		}
		next.byName[info.Name] = pack
		if p.current.Load().byName[info.Name] == pack {
			continue
		}
		// The ledger has its text before any run can name it.
		if err := p.store.PutPack(ctx, info.Revision, pack.Files()); err != nil {
			return fmt.Errorf("record pack %s: %w", info.Name, err)
		}
		p.mu.Lock()
		p.revisions.Add(info.Revision, pack)
		p.mu.Unlock()
	}
	for name := range next.byName {
		s.service.metrics.addPack(name)
	}
	p.current.Store(next)
	return nil
}

// names lists the packs that a caller may use.
func (sh *shelf) names(c *caller) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(sh.byName)), func(name string) bool { return !c.mayUse(name) })
}

func (p *packs) named(name string, c *caller) (*policy.Pack, error) {
	if !c.mayUse(name) {
		return nil, &policy.Error{Code: pb.CodePackForbidden, Field: "pack", Message: document.Choices("the token is not for this pack; it is for", c.Packs)}
	}
	sh := p.current.Load()
	if pack := sh.byName[name]; pack != nil {
		return pack, nil
	}
	return nil, &policy.Error{Code: pb.CodePackUnknown, Field: "pack", Message: document.Choices("there is no such pack; the server has", sh.names(c))}
}

// revision compiles a revision from the ledger's text, unless it is cached.
func (p *packs) revision(ctx context.Context, revision string) (*policy.Pack, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if pack, ok := p.revisions.Get(revision); ok {
		return pack, nil
	}
	files, err := p.store.Pack(ctx, revision)
	if err != nil {
		return nil, err
	}
	pack, err := policy.CompileRevision(revision, files)
	if err != nil {
		return nil, fmt.Errorf("%w: revision %s: %w", errUnreadable, revision, err)
	}
	p.revisions.Add(revision, pack)
	return pack, nil
}

func (s *service) ListPacks(ctx context.Context, _ *pb.ListPacksRequest) (*pb.ListPacksResponse, error) {
	resp, c, sh := new(pb.ListPacksResponse), callerOf(ctx), s.packs.current.Load()
	for _, name := range sh.names(c) {
		resp.Packs = append(resp.Packs, sh.byName[name].Info())
	}
	if c.Role != pb.Role_ROLE_AGENT {
		resp.ReloadErrors = sh.failures
	}
	return resp, nil
}

func (s *service) GetRevision(ctx context.Context, req *pb.GetRevisionRequest) (*pb.GetRevisionResponse, error) {
	files, err := s.store.Pack(ctx, req.Revision)
	if err != nil {
		return nil, err
	}
	if files == nil {
		return nil, &policy.Error{Code: pb.CodePackUnknown, Field: "revision", Message: "the ledger has no such revision"}
	}
	resp := &pb.GetRevisionResponse{Files: files}
	if pack, err := s.packs.revision(ctx, req.Revision); err == nil {
		resp.Pack, resp.Runbooks = pack.Info(), pack.Runbooks()
	}
	return resp, nil
}
