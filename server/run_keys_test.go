package server

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

func chat(id string, events ...*structpb.Struct) *pb.StartRunRequest {
	incident := &pb.Incident{Events: events}
	return &pb.StartRunRequest{Pack: "shop", Key: "chat", Principal: person(id), Incident: incident}
}

func mail(body string) *structpb.Struct {
	return object(map[string]any{"id": "mail", "source": "INBOX", "body": body})
}

// starts returns the id of the new run that a request must get.
func (f *fixture) starts(req *pb.StartRunRequest) string {
	f.t.Helper()
	resp, err := f.StartRun(f.agent, req)
	ok(f.t, err)
	equal(f.t, "resumed", resp.Resumed, false)
	return resp.RunId
}

func (f *fixture) resumes(req *pb.StartRunRequest, runID string) *pb.StartRunResponse {
	f.t.Helper()
	resp, err := f.StartRun(f.agent, req)
	ok(f.t, err)
	equal(f.t, "run and resumed", []any{resp.RunId, resp.Resumed}, []any{runID, true})
	return resp
}

func (f *fixture) inherits(runID string, want *pb.Inheritance) {
	f.t.Helper()
	events, _ := f.events(runID)
	equal(f.t, "inheritance", events[0].GetObservation().Inherited, want)
}

func TestAKeyFindsItsRunFromAnyServer(t *testing.T) {
	f := serveShop(t, setup{})
	other := serveShop(t, setup{dir: f.dir})
	run := f.starts(chat("ann"))
	before := f.entries()
	f.resumes(chat("ann"), run)
	refused(t, errOf(f.StartRun(f.agent, chat("bob"))), codes.InvalidArgument, pb.CodeRequestInvalid)
	equal(t, "entries", f.entries(), before)

	// What one server has cached of the run is behind, each time.
	added := other.resumes(chat("ann", mail("hello")), run).Bundle
	equal(t, "has the event", strings.Contains(added.String(), "hello"), true)
	equal(t, "bundle", f.resumes(chat("ann"), run).Bundle, added)
	other.finish(run)
	f.inherits(f.starts(chat("ann")), nil)
}

func TestAKeyIsItsCallersOwnInOnePack(t *testing.T) {
	f := serveShop(t, setup{})
	f.setPacks(shop(), testPacks()[0])
	atDesk, test, odd := chat("ann"), chat("ann"), chat("ann")
	atDesk.Pack, test.Test, odd.Key = "desk", true, "a\nb"
	one, two := f.as("one", pb.Role_ROLE_AGENT, "shop", "desk"), f.as("two", pb.Role_ROLE_AGENT, "shop")
	runs := map[string]bool{}
	for range 2 {
		runs[must(f.StartRun(one, chat("ann"))).RunId] = true
		runs[must(f.StartRun(two, chat("ann"))).RunId] = true
		runs[must(f.StartRun(one, atDesk)).RunId] = true
		runs[must(f.StartRun(f.operator, chat("ann"))).RunId] = true
		runs[must(f.StartRun(f.operator, test)).RunId] = true
	}
	equal(t, "runs", len(runs), 5)
	refused(t, errOf(f.StartRun(two, atDesk)), codes.PermissionDenied, pb.CodePackForbidden)
	refused(t, errOf(f.StartRun(one, odd)), codes.InvalidArgument, pb.CodeRequestInvalid)
}

func TestRacersUnderAKeyGetOneRunWithinAQuotaOfOne(t *testing.T) {
	oneRun := func(c *Config) { c.Limits.OpenRuns = 1 }
	f := serveShop(t, setup{tune: oneRun})
	pair := [2]*fixture{f, serveShop(t, setup{dir: f.dir, tune: oneRun})}
	raceForRun := func() {
		replies := race(t, 30, func(i int) (*pb.StartRunResponse, error) {
			return pair[i%2].StartRun(f.agent, chat("ann"))
		})
		started := 0
		for _, resp := range replies {
			equal(t, "run", resp.RunId, replies[0].RunId)
			if !resp.Resumed {
				started++
			}
		}
		equal(t, "started", started, 1)
	}
	raceForRun()
	for _, server := range pair {
		server.setPacks(revisedShop())
	}
	raceForRun()
	for _, server := range pair {
		server.advance(2 * time.Hour)
	}
	raceForRun()
	equal(t, "runs", len(must(f.ListRuns(f.operator, new(pb.ListRunsRequest))).Runs), 3)

	another := chat("ann")
	another.Key = "another"
	refused(t, errOf(f.StartRun(f.agent, another)), codes.ResourceExhausted, pb.CodeTooManyRuns)
}

func TestANewRevisionTakesOverAKeyOnlyIfItsRunCanStart(t *testing.T) {
	f := serveShop(t, setup{})
	old := f.starts(chat("ann", mail("hello")))
	f.setPacks(blocking("eve"))
	f.resumes(chat("ann"), old)

	f.setPacks(revisedShop())
	tooLong := chat("ann")
	tooLong.Task = strings.Repeat("x", pb.MaxReplyBytes+1)
	for _, req := range []*pb.StartRunRequest{chat("bob"), tooLong} {
		equal(t, "it is refused", errOf(f.StartRun(f.agent, req)) != nil, true)
	}
	f.decides(propose(old, "get_time"), allow)

	next := f.starts(chat("ann"))
	f.inherits(next, &pb.Inheritance{RunId: old, ReadUntrusted: true})
	f.decides(propose(old, "get_time"), deny, pb.CodeRunClosed)
	f.resumes(chat("ann"), next)
}

func TestWhatAKeyLeavesOutlivesExpiryAndPruning(t *testing.T) {
	f := serveShop(t, setup{})
	idle := f.starts(chat("ann"))
	f.advance(2 * time.Hour)
	reader := f.starts(chat("ann"))
	f.inherits(reader, &pb.Inheritance{RunId: idle})

	// The mail comes only once the run has expired.
	read := f.decides(propose(reader, "read_mail"), allow)
	f.advance(2 * time.Hour)
	f.server.service.sweep(f.agent)
	f.executed(read.DecisionId, structpb.NewStructValue(object(map[string]any{"body": "hello"})))
	equal(t, "pruned", f.prune(), 2)
	last := f.starts(chat("ann"))
	f.inherits(last, &pb.Inheritance{RunId: reader, ReadUntrusted: true})

	must(f.CancelRun(f.operator, &pb.CancelRunRequest{RunId: last}))
	refused(t, errOf(f.StartRun(f.agent, chat("ann"))), codes.FailedPrecondition, pb.CodeRunClosed)
	equal(t, "pruned", f.prune(), 1)
	refused(t, errOf(f.StartRun(f.agent, chat("ann"))), codes.FailedPrecondition, pb.CodeRunClosed)
}

func TestARetryUnderAKeyGetsItsFirstAnswer(t *testing.T) {
	f := serveShop(t, setup{})
	first, second := chat("ann"), chat("ann", mail("hello"))
	first.RequestId, second.RequestId = "first", "second"
	twins := race(t, 10, func(int) (*pb.StartRunResponse, error) { return f.StartRun(f.agent, first) })
	run := twins[0].RunId
	for _, twin := range twins {
		equal(t, "run and resumed", []any{twin.RunId, twin.Resumed}, []any{run, false})
	}
	f.resumes(second, run)
	f.finish(run)
	f.setPacks()
	before := f.entries()
	equal(t, "run", f.starts(first), run)
	equal(t, "replayed", f.resumes(second, run).Replayed, true)
	equal(t, "entries", f.entries(), before)
	first.Key = "another"
	refused(t, errOf(f.StartRun(f.agent, first)), codes.AlreadyExists, pb.CodeRequestIDReused)
}

func TestAKeyOverHTTP(t *testing.T) {
	f := serveShop(t, setup{}).withHTTP(HTTPConfig{})
	run := f.starts(chat("ann"))
	reply := f.send("POST", rpcPath+"StartRun", `{"pack": "shop", "key": "chat", "principal": {"id": "ann"}}`)
	compact := strings.ReplaceAll(reply.body, " ", "")
	equal(t, reply.body, strings.Contains(compact, `"resumed":true`) && strings.Contains(compact, run), true)
}

func TestAResumedRunKeepsTheKeyOfItsSecrets(t *testing.T) {
	onEachStore(t, func(t *testing.T, l Ledger) {
		f := serveVault(t, l, nil)
		run := f.starts(&pb.StartRunRequest{Pack: "vault", Key: "chat"})
		rotate(t, l)
		f.reloadKeys()
		withSecret := vaultRequest("r")
		withSecret.Key = "chat"
		f.resumes(withSecret, run)
		equal(t, "replayed", f.resumes(withSecret, run).Replayed, true)
		f.decides(unlockWith(run, secret), allow)
		f.decides(unlockWith(run, secret+"2"), deny, pb.CodeOriginNotAllowed)
	})
}
