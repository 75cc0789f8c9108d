package evals

import (
	"cmp"
	"slices"
	"sync"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// A replayedRun is how far the replay of one run has got.
type replayedRun struct {
	pack    *policy.Pack
	state   *policy.Run
	isTest  bool // its budgets are in its own record
	refused bool // an event is now an error, so those after it cannot be replayed
	counted bool // an event was compared or refused
	hadKey  bool // its pack had secrets, or redacted

	written  func() *writtenPack // the text of pack
	change   *change             // nil if the pack and its data are those of the record
	tookRows bool                // a result's events were folded in as recorded
	labels   labelWatch
	doubts   doubts
}

func (r *Replay) begin(pack *policy.Pack, id string, o *pb.Observation) replayedRun {
	run := replayedRun{
		pack:    pack,
		state:   policy.NewRun(pack, id),
		isTest:  o.GetTest(),
		hadKey:  o.GetKeyId() != "",
		written: func() *writtenPack { return r.textOf(pack) },
	}
	if pack.Info().Revision != o.GetRevision() || r.CurrentData {
		run.change = &change{
			now:       r.textOf(pack),
			was:       sync.OnceValue(func() *writtenPack { return r.recordedText(pack, o) }),
			otherData: r.CurrentData,
		}
	}
	return run
}

// recordedText returns nil if the pack that made a run cannot be found.
func (r *Replay) recordedText(current *policy.Pack, o *pb.Observation) *writtenPack {
	if current.Info().Revision == o.GetRevision() {
		return r.textOf(current)
	}
	if r.Recorded == nil {
		return nil
	}
	pack, err := r.Recorded(o)
	if pack == nil || err != nil {
		return nil
	}
	return r.textOf(pack)
}

func (r *Replay) textOf(pack *policy.Pack) *writtenPack {
	if r.written == nil {
		r.written = map[*policy.Pack]*writtenPack{}
	}
	if r.written[pack] == nil {
		written, _ := packspec.FromFiles(pack.Files()) // it was compiled from them
		r.written[pack] = newWrittenPack(written)
	}
	return r.written[pack]
}

// recompute returns the event itself if the run takes the record's word for it.
func (run *replayedRun) recompute(entry *pb.Entry, event *pb.Event) (*pb.Event, error) {
	at := entry.Timestamp.AsTime()
	if run.takesWordOf(entry, event) {
		run.tookRows = run.tookRows || event.GetActionResult().GetEvidenceIds() != nil
		return event, run.state.Apply(event, at)
	}
	return run.state.Replay(event, at)
}

// compare returns how an event comes out otherwise, and whether its own replay is in doubt.
func (run *replayedRun) compare(entry *pb.Entry, was, now *pb.Event) (found []Difference, inDoubt bool) {
	earlier := run.doubts.about(now)
	own := run.doubt(entry, was, now)
	found = compareWithheld(was.GetActionResult(), now.GetActionResult())
	found = append(found, run.labels.follow(was, now)...)
	for i := range found {
		found[i].Doubt = own
	}
	// The ids of a withheld result are hidden, so they differ from any that are shown.
	isComparable := isWithheld(was.GetActionResult()) == isWithheld(now.GetActionResult())
	if d := compareEvents(was, now); isComparable && d.Was != d.Now {
		d.Doubt = cmp.Or(own, earlier)
		found = append(found, d)
	}
	// With the same pack, only what would have counted as a difference is in doubt.
	return found, own != "" && run.change != nil ||
		slices.ContainsFunc(found, func(d Difference) bool { return d.Doubt != "" })
}
