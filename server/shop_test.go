package server

import (
	"database/sql"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// This file holds the calls of the pack in testdata/shop.

const day = 24 * time.Hour

// shop compiles the pack, with some of its text replaced, by pairs of old and new.
func shop(edits ...string) *policy.Pack {
	files := fstest.MapFS{}
	for _, name := range []string{"policy.yaml", "blocked.txt"} {
		text := strings.NewReplacer(edits...).Replace(string(must(os.ReadFile("testdata/shop/" + name))))
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return must(policy.Compile("shop", files))
}

// revisedShop is another revision with the same rules.
func revisedShop(edits ...string) *policy.Pack {
	return shop(append(edits, "Reach a human.", "Reach a person.")...)
}

func serveShop(t testing.TB, s setup) *fixture {
	s.packs = []*policy.Pack{shop()}
	return serve(t, s)
}

func (f *fixture) setPacks(packs ...*policy.Pack) { ok(f.t, f.server.SetPacks(f.agent, packs)) }

// prune removes every run that has ended, by the server's clock.
func (f *fixture) prune() int64 {
	db := must(Ledger{DataDir: f.dir}.openExisting(f.agent, ledger.Migration{}))
	defer func() { ok(f.t, db.Close()) }()
	now := f.server.service.now()
	return must(db.Prune(f.agent, now.Add(time.Second), now))
}

func (f *fixture) faults() (all string) {
	_, _, err := Ledger{DataDir: f.dir}.Verify(f.agent, func(fault error) { all += fault.Error() })
	ok(f.t, err)
	return all
}

func person(id string) *structpb.Struct { return object(map[string]any{"id": id}) }

func (f *fixture) startFor(id string) (runID string) {
	return must(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "shop", Principal: person(id)})).RunId
}

func (f *fixture) finish(runID string) {
	must(f.FinishRun(f.agent, &pb.FinishRunRequest{RunId: runID}))
}

func refund(runID, to string, amount float64) *pb.AuthorizeRequest {
	req := propose(runID, "refund")
	req.GetProposal().Arguments = object(map[string]any{"to": to, "amount": amount})
	return req
}

// alone makes a request one that needs no run.
func alone(id string, req *pb.AuthorizeRequest) *pb.AuthorizeRequest {
	req.Pack, req.Principal = "shop", person(id)
	return req
}

func (f *fixture) validates(req *pb.AuthorizeRequest, want pb.Verdict) {
	f.t.Helper()
	resp, err := f.Validate(f.agent, &pb.ValidateRequest{
		RunId:     req.RunId,
		Pack:      req.Pack,
		Principal: req.Principal,
		Input:     &pb.ValidateRequest_Proposal{Proposal: req.GetProposal()},
	})
	ok(f.t, err)
	equal(f.t, "verdict", resp.Verdict, want)
}

// events returns a run's events, with their entries.
func (f *fixture) events(runID string) (events []*pb.Event, entries []*pb.Entry) {
	req := &pb.ExportTraceRequest{RunId: runID, IncludeWithheld: true}
	for _, resp := range must(drain(f.ExportTrace(f.operator, req))) {
		events = append(events, must(trace.Open(resp.Entry)))
		entries = append(entries, resp.Entry)
	}
	return events, entries
}

// count runs a query on the ledger's file.
func (f *fixture) count(query string) (n int) {
	db := must(sql.Open("sqlite", datadir.Dir(f.dir).Ledger()))
	defer func() { ok(f.t, db.Close()) }()
	ok(f.t, db.QueryRow(query).Scan(&n))
	return n
}

// changeFile changes the ledger under the running server.
func (f *fixture) changeFile(statement string) {
	db := must(sql.Open("sqlite", datadir.Dir(f.dir).Ledger()+"?_pragma=busy_timeout(60000)"))
	defer func() { ok(f.t, db.Close()) }()
	must(db.Exec(statement))
}
