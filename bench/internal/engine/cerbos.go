package engine

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	effectv1 "github.com/cerbos/cerbos/api/genpb/cerbos/effect/v1"
	enginev1 "github.com/cerbos/cerbos/api/genpb/cerbos/engine/v1"
	requestv1 "github.com/cerbos/cerbos/api/genpb/cerbos/request/v1"
	svcv1 "github.com/cerbos/cerbos/api/genpb/cerbos/svc/v1"
	"github.com/dgraph-io/badger/v4"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
)

//go:embed cerbos
var cerbosFiles embed.FS

type cerbos struct {
	grpcServer
	dir      string
	requests [][]byte
}

// Cerbos starts Cerbos, with its decisions going to its local audit log.
func (l Launcher) Cerbos(ctx context.Context, dir string, cases []mix.Case) (Engine, error) {
	if err := os.CopyFS(dir, cerbosFiles); err != nil {
		return nil, err
	}
	requests, err := encode(cases, cerbosRequest)
	if err != nil {
		return nil, err
	}
	dir = filepath.Join(dir, "cerbos")
	server, err := l.startGRPC(ctx, dir, "cerbos", "--set=server.grpcListenAddr=",
		"server", "--config=config.yaml", "--log-level=error",
		"--set=server.httpListenAddr=127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return cerbos{grpcServer: server, dir: dir, requests: requests}, nil
}

func cerbosRequest(c mix.Case) *requestv1.CheckResourcesRequest {
	incident := &enginev1.Resource{
		Kind: "incident",
		Id:   c.Incident.IncidentId,
		Attr: map[string]*structpb.Value{
			"module":       structpb.NewStringValue(c.Incident.Module),
			"events":       list(c.Incident.Events, structpb.NewStructValue),
			"target":       structpb.NewStringValue(c.Proposal.Target),
			"rationale":    structpb.NewStringValue(c.Proposal.Rationale),
			"evidence_ids": list(c.Proposal.EvidenceIds, structpb.NewStringValue),
			"runbook_id":   structpb.NewStringValue(c.Proposal.RunbookId),
		},
	}
	return &requestv1.CheckResourcesRequest{
		Principal: &enginev1.Principal{Id: "agent", Roles: []string{"agent"}},
		Resources: []*requestv1.CheckResourcesRequest_ResourceEntry{
			{Actions: []string{c.Proposal.Action}, Resource: incident},
		},
	}
}

func list[T any](items []T, value func(T) *structpb.Value) *structpb.Value {
	l := new(structpb.ListValue)
	for _, item := range items {
		l.Values = append(l.Values, value(item))
	}
	return structpb.NewListValue(l)
}

func (e cerbos) Caller(ctx context.Context, _ int) (load.Caller, error) {
	const method = svcv1.CerbosService_CheckResources_FullMethodName
	return e.caller(ctx, method, e.requests, cerbosVerdict), nil
}

func cerbosVerdict(reply []byte) (allowed bool, err error) {
	const resultsField, actionsField, mapValueField = 2, 2, 2
	effect := effectv1.Effect(enumAt(reply, resultsField, actionsField, mapValueField))
	if effect != effectv1.Effect_EFFECT_ALLOW && effect != effectv1.Effect_EFFECT_DENY {
		return false, fmt.Errorf("the effect is %v", effect)
	}
	return effect == effectv1.Effect_EFFECT_ALLOW, nil
}

// Recorded reads the audit log's database, which Cerbos flushes and unlocks as it stops.
func (e cerbos) Recorded(context.Context) (n int, err error) {
	const decisionKeys = "adec"
	if err := e.Stop(); err != nil {
		return 0, err
	}
	options := badger.DefaultOptions(filepath.Join(e.dir, "audit"))
	db, err := badger.Open(options.WithReadOnly(true).WithLogger(nil))
	if err != nil {
		return 0, err
	}
	err = db.View(func(txn *badger.Txn) error {
		entries := txn.NewIterator(badger.IteratorOptions{Prefix: []byte(decisionKeys)})
		defer entries.Close()
		for entries.Rewind(); entries.Valid(); entries.Next() {
			n++
		}
		return nil
	})
	return n, errors.Join(err, db.Close())
}
