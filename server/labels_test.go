package server

import (
	"fmt"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// crm is a pack in which each way out is closed by a label. Its description makes the revision.
func crm(description string) *policy.Pack {
	const text = `
format: 1
name: crm
description: %s
limits: {idle: 1h}
sources:
  HR: {trust: trusted, fields: {name: string}, labels: [private]}
actions:
  read: {labels: [private]}
  scan:
    result_rules: [{id: has-card, when: 'result.holds("card")', label: cardholder}]
  fetch:
    rules: &stays-in [{id: stays-in, require: '!("private" in labels)'}]
  send:
    parameters: &memo {properties: {memo: {type: string}}}
    needs: [approval]
    rules: *stays-in
  browse:
    rules: &cards [{id: cards, require: '!("cardholder" in labels)', otherwise: approval}]
  post: {parameters: *memo, needs: [approval], rules: *cards}
`
	return must(policy.CompileFiles(map[string]string{"policy.yaml": fmt.Sprintf(text, description)}))
}

func serveOn(t *testing.T, l Ledger, pack *policy.Pack) *fixture {
	useStore := func(cfg *Config) { cfg.Store = l.Store }
	return serve(t, setup{dir: l.DataDir, packs: []*policy.Pack{pack}, tune: useStore})
}

// approved returns the request that spends a new approval of an action.
func (f *fixture) approved(runID, action string, memo any) *pb.AuthorizeRequest {
	req := propose(runID, action)
	req.GetProposal().Arguments = object(map[string]any{"memo": fmt.Sprint(memo)})
	req.ApprovalId = f.decides(req, needsApproval).ApprovalId
	f.resolve(req.ApprovalId, true)
	return req
}

// A labelSource is one way for a run to get a label.
type labelSource struct {
	// give makes the call. The run has an ALLOW of scan, which it may report on.
	give func(f *fixture, runID, scanID string)
	// is knows the event of that call, without the help of the labels that it records.
	is func(*pb.Event) bool
	// The label stops these two, the second of them though it was approved before.
	free, approved string
	verdict        pb.Verdict
}

var labelSources = map[string]labelSource{
	"an action": {
		give:     func(f *fixture, runID, _ string) { must(f.Authorize(f.agent, propose(runID, "read"))) },
		is:       func(e *pb.Event) bool { return e.GetDecision().GetProposal().GetAction() == "read" },
		free:     "fetch",
		approved: "send",
		verdict:  deny,
	},
	"a source": {
		give: func(f *fixture, runID, _ string) {
			item := map[string]any{"id": "H", "source": "HR", "trusted": true, "name": "Ada"}
			f.addEvidence(runID, object(item))
		},
		is:       func(e *pb.Event) bool { return e.GetEvidence() != nil },
		free:     "fetch",
		approved: "send",
		verdict:  deny,
	},
	"a result": {
		give: func(f *fixture, _, scanID string) {
			f.executed(scanID, structpb.NewStringValue("4111 1111 1111 1111"))
		},
		is:       func(e *pb.Event) bool { return e.GetActionResult() != nil },
		free:     "browse",
		approved: "post",
		verdict:  needsApproval,
	},
}

func TestNoCallOutrunsALabel(t *testing.T) {
	onEachStore(t, func(t *testing.T, l Ledger) {
		first := serveOn(t, l, crm("one"))
		second := serveOn(t, replicaOf(t, l), crm("one"))
		for name, source := range labelSources {
			for round := range 3 {
				pair := [2]*fixture{first, first}
				if round > 0 {
					pair[1] = second
				}
				t.Log("the label comes from", name, "in round", round)
				raceALabel(t, pair, source)
			}
		}
	})
}

func raceALabel(t *testing.T, pair [2]*fixture, source labelSource) {
	const racers = 12
	f := pair[0]
	run := f.starts(&pb.StartRunRequest{Pack: "crm"})
	scan := f.decides(propose(run, "scan"), allow).DecisionId
	var calls []*pb.AuthorizeRequest
	for i := range racers / 2 {
		calls = append(calls, propose(run, source.free), f.approved(run, source.approved, i))
	}
	late := f.approved(run, source.approved, "late")
	// Each server now holds the run with no label, and with that it would allow every call.
	pair[1].decides(f.approved(run, source.approved, "early"), allow)
	pair[0].decides(propose(run, source.free), allow)

	replies := race(t, racers+1, func(i int) (*pb.AuthorizeResponse, error) {
		if i == racers {
			source.give(f, run, scan)
			return pair[1].Authorize(f.agent, propose(run, source.free))
		}
		return pair[i/2%2].Authorize(f.agent, calls[i])
	})
	equal(t, "the call that followed the label's reply", replies[racers].Verdict, source.verdict)
	pair[1].decides(late, source.verdict)

	events, _ := f.events(run)
	labelled := false
	verdicts := map[string]pb.Verdict{}
	for i, e := range events {
		d := e.GetDecision()
		verdicts[d.GetDecisionId()] = d.GetVerdict()
		if labelled && d.GetVerdict() == allow {
			t.Fatalf("event %d allows %s after the label", i+1, d.Proposal.Action)
		}
		labelled = labelled || source.is(e)
	}
	equal(t, "the ledger has the label's event", labelled, true)
	for _, reply := range replies {
		equal(t, "the ledger's verdict", verdicts[reply.DecisionId], reply.Verdict)
	}
}

func TestALabelOutlivesAllButItsConversation(t *testing.T) {
	onEachStore(t, func(t *testing.T, l Ledger) {
		chat := &pb.StartRunRequest{Pack: "crm", Key: "chat"}
		f := serveOn(t, l, crm("one"))
		run := f.starts(chat)
		read := f.decides(propose(run, "read"), allow)
		f.executed(read.DecisionId, nil)
		stillLabelled := func(after string) {
			t.Log("after", after)
			resp := f.decides(propose(run, "fetch"), deny, pb.CodeRuleFailed)
			equal(t, "labels", resp.Progress.Labels, read.Progress.Labels)
		}

		f.evict(run)
		stillLabelled("an eviction")

		f.stop()
		f = serveOn(t, l, crm("one"))
		stillLabelled("a restart")

		f.advance(2 * time.Hour)
		run = f.starts(chat)
		stillLabelled("an expiry")

		f.setPacks(crm("two"))
		run = f.starts(chat)
		stillLabelled("a change of pack")

		f.advance(2 * time.Hour)
		f.server.service.sweep(f.agent)
		db := must(l.openExisting(f.agent, ledger.Migration{}))
		now := f.server.service.now()
		equal(t, "pruned", must(db.Prune(f.agent, now.Add(time.Second), now)), 3)
		ok(t, db.Close())
		run = f.starts(chat)
		stillLabelled("pruning")

		f.finish(run)
		f.decides(propose(f.starts(chat), "fetch"), allow)
	})
}
