package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

func blocking(names string) *policy.Pack { return shop("mallory", names) }

func digestOf(pack *policy.Pack) string { return pack.Data()["blocked"].Digest() }

func (f *fixture) data(digest string) (text string, err error) {
	parts, err := drain(f.GetData(f.operator, &pb.GetDataRequest{Digest: digest}))
	for _, part := range parts {
		text += string(part.Chunk)
	}
	return text, err
}

func TestAnOpenRunReadsTheCurrentData(t *testing.T) {
	f := serveShop(t, setup{})
	run := f.startFor("ann")
	f.decides(refund(run, "eve", 1), allow)
	f.setPacks(shop().WithData(blocking("eve").Data()))
	f.validates(refund(run, "eve", 1), deny)
	f.decides(refund(run, "eve", 1), deny)
	f.decides(refund(run, "mallory", 1), allow)
	f.decides(alone("ann", refund("", "eve", 1)), deny)

	f.setPacks(revisedShop("mallory", "trudy"))
	f.evict(run)
	f.decides(refund(run, "trudy", 1), deny)
	f.decides(refund(run, "eve", 1), allow)

	// With its pack gone it has no list, and neither an old one nor an empty one.
	f.setPacks()
	f.validates(refund(run, "x", 1), deny)
	denied := f.decides(refund(run, "x", 1), deny)
	equal(t, "disagreement", must(f.explain(denied.DecisionId)).Disagreement, nil)
	f.decides(propose(run, "call"), allow)
	equal(t, "faults", f.faults(), "")
}

type noNewData struct {
	ledger.Store
	known string
}

func (s noNewData) PutData(ctx context.Context, digest, text string, now time.Time) error {
	if digest != s.known {
		return errDisk
	}
	return s.Store.PutData(ctx, digest, text, now)
}

func TestDataThatCannotBeStoredIsNotServed(t *testing.T) {
	wrap := func(store ledger.Store) ledger.Store { return noNewData{store, digestOf(shop())} }
	f := serveShop(t, setup{wrap: wrap})
	err := f.server.SetPacks(f.agent, []*policy.Pack{blocking("eve")})
	equal(t, "it fails", errors.Is(err, errDisk), true)
	f.decides(alone("ann", refund("", "mallory", 1)), deny)
}

func TestADecisionReplaysAfterItsWorldHasChanged(t *testing.T) {
	f := serveShop(t, setup{})
	earlier := f.startFor("ann")
	f.decides(refund(earlier, "x", 80), allow)
	f.finish(earlier)
	run := f.startFor("ann")
	f.decides(refund(run, "mallory", 1), deny)
	f.decides(refund(run, "x", 21), deny, pb.CodeBudgetLimit)
	f.decides(refund(run, "eve", 10), allow)
	f.setPacks(blocking("eve"))
	f.decides(refund(run, "eve", 1), deny)
	f.decides(refund(run, "mallory", 10), allow)
	f.setPacks(blocking("x"))
	for range 3 * 48 { // the run stays open for three days
		f.advance(day / 48)
		f.decides(propose(run, "get_time"), allow)
	}
	equal(t, "pruned", f.prune(), 1)
	f.hasBudgets("daily/ 0+100", "gifts/ 0+2")

	events, entries := f.events(run)
	revision := events[0].GetObservation().Revision
	files := must(f.GetRevision(f.operator, &pb.GetRevisionRequest{Revision: revision})).Files
	again := policy.NewRun(must(policy.CompileRevision(revision, files)), run)
	refunds := 0
	for i, event := range events {
		d := event.GetDecision()
		for _, version := range d.GetData() {
			again.UseData(policy.Data{version.Name: must(policy.DecodeDataSet(must(f.data(version.Digest))))})
		}
		replayed := must(again.Replay(event, entries[i].Timestamp.AsTime())).GetDecision()
		if d.GetProposal().GetAction() != "refund" {
			continue
		}
		refunds++
		equal(t, "the decision", replayed, d)
		x := must(f.explain(d.DecisionId))
		equal(t, "disagreement", x.Disagreement, nil)
		equal(t, "data", x.Data, d.Data)
	}
	equal(t, "refunds", refunds, 5)
	equal(t, "faults", f.faults(), "")
}

func TestPruningTakesDataThatIsNeitherNamedNorServed(t *testing.T) {
	f := serveShop(t, setup{})
	run := f.startFor("ann")
	f.decides(refund(run, "x", 1), allow)
	f.finish(run)
	served := blocking("eve")
	f.setPacks(served)
	f.advance(2 * day)
	f.server.service.keepData(f.agent)
	f.prune()
	refused(t, errOf(f.data(digestOf(shop()))), codes.NotFound, pb.CodeDataUnknown)
	must(f.data(digestOf(served)))

	f.advance(2 * day) // with no word from the server
	f.prune()
	equal(t, "parts", f.count(`SELECT count(*) FROM data_parts`), 0)
	f.server.service.keepData(f.agent)
	must(f.data(digestOf(served)))
}

func TestDataThatIsMissingOrChangedIsSaidToBe(t *testing.T) {
	for _, c := range []struct {
		statement, fault, reason string
		code                     codes.Code
	}{
		{`DELETE FROM data_parts`, "not in the ledger", pb.CodeDataUnknown, codes.NotFound},
		{`UPDATE data_parts SET body = x'00'`, "that digest", pb.CodeChainBroken, codes.DataLoss},
		{`UPDATE data_parts SET body = x'ff'`, "that digest", pb.CodeChainBroken, codes.DataLoss},
	} {
		f := serveShop(t, setup{})
		id := f.decides(alone("ann", refund("", "x", 1)), allow).DecisionId
		f.changeFile(c.statement)
		equal(t, "disagreement while it is served", must(f.explain(id)).Disagreement, nil)
		f.setPacks(blocking("eve"))
		refused(t, errOf(f.explain(id)), c.code, c.reason)
		refused(t, errOf(f.data(digestOf(shop()))), c.code, c.reason)
		equal(t, f.faults(), strings.Contains(f.faults(), c.fault), true)
	}
}

func TestGetDataStreamsALargeVersionOverGRPCAndHTTP(t *testing.T) {
	var names strings.Builder
	for i := range 25_000 {
		fmt.Fprintf(&names, "%099d\n", i)
	}
	pack := blocking(names.String())
	f := serve(t, setup{packs: []*policy.Pack{pack}}).withHTTP(HTTPConfig{})
	want := pack.Data()["blocked"].Text()
	equal(t, "it is the text", must(f.data(digestOf(pack))) == want, true)
	atMost(t, "stored bytes", f.count(`SELECT sum(length(body)) FROM data_parts`), len(want)/4)
	refused(t, errOf(f.data(digestOf(pack)[:12])), codes.InvalidArgument, pb.CodeRequestInvalid)

	token := "Bearer " + f.secret("audrey", pb.Role_ROLE_AUDITOR)
	get := func(digest string) httpReply {
		return f.send("POST", rpcPath+"GetData", `{"digest": "`+digest+`"}`, "Authorization", token)
	}
	var got []byte
	for line := range strings.Lines(get(digestOf(pack)).body) {
		var part struct{ Result struct{ Chunk []byte } }
		ok(t, json.Unmarshal([]byte(line), &part))
		got = append(got, part.Result.Chunk...)
	}
	equal(t, "it is the text over HTTP", string(got) == want, true)
	unknown := get(digestOf(shop()))
	equal(t, unknown.body, unknown.status == 404 && strings.Contains(unknown.body, pb.CodeDataUnknown), true)
}
