package server

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// budgets follows the pages of ListBudgets, and gives each share as its names, used and left.
func (f *fixture) budgets(pageSize uint32) (shares []string) {
	req := &pb.ListBudgetsRequest{PageSize: pageSize}
	for {
		resp := must(f.ListBudgets(f.operator, req))
		if pageSize > 0 {
			atMost(f.t, "shares on a page", len(resp.Budgets), int(pageSize))
		}
		for _, b := range resp.Budgets {
			shares = append(shares, fmt.Sprintf("%s/%s %s+%s", b.Budget, b.Per, b.Used, b.Left))
		}
		req.PageToken = resp.NextPageToken
		if req.PageToken == "" {
			return shares
		}
	}
}

func (f *fixture) hasBudgets(want ...string) {
	f.t.Helper()
	equal(f.t, "budgets", f.budgets(0), want)
}

func TestABudgetSpansRunsRevisionsRestartsAndPruning(t *testing.T) {
	f := serveShop(t, setup{})
	first := f.startFor("ann")
	f.decides(refund(first, "x", 60.1), allow)
	f.decides(refund(first, "mallory", 1), deny)
	f.finish(first)
	f.decides(alone("ann", refund("", "x", 39.9)), allow)
	f.decides(alone("bob", refund("", "x", 5)), allow)
	equal(t, "pruned", f.prune(), 1)

	f = f.restart(revisedShop())
	spentAt := f.server.service.now()
	f.advance(day - time.Minute)
	refusal := f.decides(refund(f.startFor("ann"), "x", 0.01), deny, pb.CodeBudgetLimit).Reasons[0]
	equal(t, "retry at", refusal.RetryAt.AsTime(), spentAt.Add(day).Truncate(time.Microsecond))
	f.hasBudgets("daily/ann 100+0", "daily/bob 5+95", "gifts/ 0+2")
	f.advance(time.Minute)
	f.hasBudgets("daily/ 0+100", "gifts/ 0+2")
	f.decides(alone("ann", refund("", "x", 100)), allow)
}

func TestOnlyARecordedAllowChangesABudget(t *testing.T) {
	f := serveShop(t, setup{})
	run := f.startFor("ann")
	retried := refund(run, "x", 70)
	retried.RequestId = "r"
	f.decides(retried, allow)
	equal(t, "replayed", f.decides(retried, allow).Replayed, true)
	f.validates(refund(run, "x", 30), allow)
	f.validates(refund(run, "x", 31), deny)
	f.validates(alone("ann", refund("", "x", 31)), deny)

	test := alone("ann", refund("", "x", 90))
	test.Test = true
	equal(t, "in a test", must(f.Authorize(f.operator, test)).Verdict, allow)
	test.Setup = &pb.TestSetup{Budgets: []*pb.BudgetUsed{{Budget: "daily", Used: 11}}}
	equal(t, "in a test with a setup", must(f.Authorize(f.operator, test)).Verdict, deny)
	f.hasBudgets("daily/ann 70+30", "gifts/ 0+2")
}

func TestAnApprovedCallCountsPastTheLimit(t *testing.T) {
	f := serveShop(t, setup{})
	f.decides(alone("ann", propose("", "gift")), allow)
	f.decides(alone("bob", propose("", "gift")), allow)
	asked := f.decides(alone("cy", propose("", "gift")), needsApproval)
	f.hasBudgets("daily/ 0+100", "gifts/ 2+0")
	f.resolve(asked.ApprovalId, true)
	spend := propose(asked.RunId, "gift")
	spend.ApprovalId = asked.ApprovalId
	f.decides(spend, allow)
	f.hasBudgets("daily/ 0+100", "gifts/ 3+0")
}

func TestRacersFillABudgetExactly(t *testing.T) {
	var appends atomic.Int64
	counter := func() func(ledger.Store) ledger.Store {
		return (&hookedStore{append: func(store func() error) error {
			appends.Add(1)
			return store()
		}}).wrap
	}
	f := serveShop(t, setup{wrap: counter()})
	pair := [2]*fixture{f, serveShop(t, setup{dir: f.dir, wrap: counter()})}
	allowed := func(racers int) (n int) {
		for _, resp := range race(t, racers, func(i int) (*pb.AuthorizeResponse, error) {
			return pair[i%2].Authorize(f.agent, alone("ann", refund("", "x", 1.5)))
		}) {
			if resp.Verdict == allow {
				n++
			}
		}
		return n
	}
	equal(t, "allowed with room for all", allowed(50), 50)
	equal(t, "appends, with no conflict", appends.Load(), 50)
	equal(t, "allowed at the limit", allowed(50), 16)
	f.hasBudgets("daily/ann 99+1", "gifts/ 0+2")
}

func TestACallThatLosesItsRoomIsDecidedAgain(t *testing.T) {
	var held barrier
	f := serveShop(t, setup{wrap: held.appends()})
	run := f.startFor("ann")
	f.decides(propose(run, "call"), allow)
	held.arm()
	slow := f.authorizeInBackground(refund(run, "x", 60))
	<-held.reached
	f.decides(alone("ann", refund("", "x", 41)), allow)
	close(held.open)
	equal(t, "verdict", must(slow()).Verdict, deny)
	events, _ := f.events(run)
	equal(t, "used, as it is recorded", events[2].GetDecision().Budgets[0].Used, "41")
	f.decides(refund(run, "x", 59), allow)
}

func TestADamagedTallyStopsOnlyItsOwnCalls(t *testing.T) {
	f := serveShop(t, setup{})
	f.decides(alone("ann", refund("", "x", 1)), allow)
	equal(t, "faults", f.faults(), "")
	f.changeFile(`UPDATE tallies SET tally = x'00'`)
	_, err := f.Authorize(f.agent, alone("ann", refund("", "x", 1)))
	refused(t, err, codes.Unavailable, pb.CodeLedgerUnavailable)
	f.decides(alone("bob", refund("", "x", 1)), allow)
	f.decides(alone("ann", propose("", "gift")), allow)
	f.hasBudgets("daily/ann +0", "daily/bob 1+99", "gifts/ 1+1")
	equal(t, f.faults(), strings.Contains(f.faults(), `budget "daily", share "ann"`), true)
}

func TestBudgetsAreListedInPagesByTheCurrentPack(t *testing.T) {
	f := serveShop(t, setup{})
	spend := func(ids ...string) {
		for _, id := range ids {
			f.decides(alone(id, refund("", "x", 1)), allow)
		}
	}
	spend("a", "c", "z")
	f.advance(day)
	spend("d", "b", "é")
	for size := range uint32(6) {
		want := []string{"daily/b 1+99", "daily/d 1+99", "daily/é 1+99", "gifts/ 0+2"}
		equal(t, fmt.Sprint("pages of ", size), f.budgets(size), want)
	}

	f.setPacks(shop("max: 100, window: 24h", "max: 0.5, window: 48h", "gifts", "treats"), testPacks()[0])
	equal(t, "under a longer window", len(f.budgets(2)), 7)
	f.setPacks(shop(", per: principal.id", ""), testPacks()[0])
	f.hasBudgets("daily/ 0+100", "gifts/ 0+2")
	ofDesk := must(f.ListBudgets(f.operator, &pb.ListBudgetsRequest{Pack: "desk"}))
	equal(t, "of another pack", len(ofDesk.Budgets), 0)

	token := must(f.ListBudgets(f.operator, &pb.ListBudgetsRequest{PageSize: 1})).NextPageToken
	for _, req := range []*pb.ListBudgetsRequest{{PageToken: "x"}, {PageToken: token, Pack: "desk"}} {
		refused(t, errOf(f.ListBudgets(f.operator, req)), codes.InvalidArgument, pb.CodeRequestInvalid)
	}
	_, err := f.ListBudgets(f.operator, &pb.ListBudgetsRequest{Pack: "shoe"})
	refused(t, err, codes.NotFound, pb.CodePackUnknown)
}

func TestAPageOfBudgetsPassesOverOnlySoManyShares(t *testing.T) {
	f := serveShop(t, setup{})
	f.changeFile(fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i <= %d)
		INSERT INTO tallies
		SELECT unhex(hex('shop') || '00' || hex('daily') || '00' || hex(i)), 1, x'01' FROM n`,
		maxScannedShares))
	f.decides(alone("zed", refund("", "x", 1)), allow)
	first := must(f.ListBudgets(f.operator, new(pb.ListBudgetsRequest)))
	equal(t, "the first page ends early", len(first.Budgets) == 0 && first.NextPageToken != "", true)
	f.hasBudgets("daily/zed 1+99", "gifts/ 0+2")
}

func TestBudgetsOverHTTP(t *testing.T) {
	f := serve(t, setup{packs: []*policy.Pack{shop()}}).withHTTP(HTTPConfig{})
	const body = `{"pack": "shop", "principal": {"id": "ann"},
		"proposal": {"action": "refund", "arguments": {"to": "x", "amount": 60.5}}}`
	for _, want := range []string{`"VERDICT_ALLOW"`, `"2030-01-03T02:04:05.678901Z"`} {
		reply := f.send("POST", rpcPath+"Authorize", body).body
		equal(t, reply, strings.Contains(reply, want), true)
	}
	token := "Bearer " + f.secret("audrey", pb.Role_ROLE_AUDITOR)
	var listed pb.ListBudgetsResponse
	reply := f.send("POST", rpcPath+"ListBudgets", `{"pack": "shop"}`, "Authorization", token)
	ok(t, protojson.Unmarshal([]byte(reply.body), &listed))
	b := listed.Budgets[0]
	got := fmt.Sprintln(b.Per, b.Used, b.Max, b.Left, b.Window.AsDuration(), b.FreesAt.AsTime())
	equal(t, "status", got, "ann 60.5 100 39.5 24h0m0s 2030-01-03 02:04:05.678901 +0000 UTC\n")
}

func TestWhatIsUsedIsListedWhenNoServerHasItsPack(t *testing.T) {
	f := serveShop(t, setup{})
	f.decides(alone("ann", refund("", "x", 30)), allow)
	f.setPacks()
	f.hasBudgets("daily/ann 30+70")
}
