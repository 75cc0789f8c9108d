package console

import (
	"slices"
	"sync"
	"time"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// chartRuns is how many of a pack's latest runs its chart covers, so that the
// page costs the same however many the ledger holds.
const chartRuns = 100

// A decision is what a chart needs of a pb.Decision.
type decision struct {
	at      time.Time
	verdict pb.Verdict
	codes   []string // of a denial, each once
	shadow  bool     // whether enforcing would have given another verdict
}

// A tally is the decisions of a run, up to its entry at a time.
type tally struct {
	until     time.Time
	decisions []decision
}

// tallies keeps the runs of each pack's last chart, so that the next reads only
// those that have moved.
type tallies struct {
	byPack sync.Map // of map[string]tally by run, never changed once stored
}

// latestDecisions returns the decisions of a pack's latest runs, test runs aside, and
// how many runs those are.
func (c *Console) latestDecisions(v *visit, pack string) (all []decision, runs int, err error) {
	req := &pb.ListRunsRequest{Pack: pack, PageSize: chartRuns, NewestFirst: true}
	resp, err := c.client.ListRuns(v.ctx, req)
	if err != nil {
		return nil, 0, err
	}
	stored, _ := c.tallies.byPack.Load(pack)
	known, _ := stored.(map[string]tally)
	current := map[string]tally{}
	defer c.tallies.byPack.Store(pack, current)
	for _, run := range resp.Runs {
		if run.Test {
			continue
		}
		t := known[run.RunId]
		if !t.until.Equal(run.UpdatedAt.AsTime()) {
			t, err = c.tally(v, run.RunId)
			if pb.ErrorCode(err) == pb.CodeChainBroken {
				continue
			}
			if err != nil {
				return nil, 0, err
			}
		}
		current[run.RunId] = t
		all = append(all, t.decisions...)
	}
	return all, len(current), nil
}

func (c *Console) tally(v *visit, run string) (tally, error) {
	var t tally
	for line, err := range trace.Fetch(v.ctx, c.client, &pb.ExportTraceRequest{RunId: run}) {
		if err != nil {
			return t, err
		}
		t.until = line.Timestamp.AsTime()
		if line.Event != "decision" {
			continue
		}
		event, err := trace.Open(line.Entry)
		if err != nil {
			return t, err
		}
		d := event.GetDecision()
		t.decisions = append(t.decisions, decision{
			at:      t.until,
			verdict: d.Verdict,
			codes:   denialCodes(d),
			shadow:  d.ShadowVerdict != pb.Verdict_VERDICT_UNSPECIFIED,
		})
	}
	return t, nil
}

func denialCodes(d *pb.Decision) []string {
	if d.Verdict != pb.Verdict_VERDICT_DENY {
		return nil
	}
	var codes []string
	for _, reason := range d.Reasons {
		if !slices.Contains(codes, reason.Code) {
			codes = append(codes, reason.Code)
		}
	}
	return codes
}
