package runstore

import (
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/footprint"
	"example.com/interlock/server/internal/ledger"
)

const (
	// entryBytes is a run's own record of an entry, such as the permit of an ALLOW.
	entryBytes = 256
	// callBytes is its record of a call that has an id.
	callBytes = 256
	// printBytes is a secret's print, and its place in the run's search for secrets.
	printBytes = 192
	// tallyBytes is a tally of one slot, with its share's longest name and its place in a map.
	tallyBytes = 256 + pb.MaxLabelBytes
	// slotBytes is each further slot.
	slotBytes = 64
)

// size estimates the memory that a run takes.
func (r *Run) size() int {
	if r.history == nil {
		return r.bytes
	}
	return r.bytes + r.history.bytes
}

// shareBytes estimates what a run keeps for each share that an ALLOW adds to. Only a test run
// keeps any, and each of its shares starts with what its setup says was used.
func shareBytes(o *pb.Observation) int {
	if !o.GetTest() {
		return 0
	}
	return tallyBytes + slotBytes*len(o.Setup.GetBudgets())
}

// growth estimates what the run's state grows by when it folds an entry's event.
func (r *Run) growth(entry *pb.Entry, event *pb.Event) int {
	bytes := stateBytes(entry, event)
	if d := event.GetDecision(); d.GetVerdict() == pb.Verdict_VERDICT_ALLOW {
		bytes += r.shareBytes * len(d.Budgets)
	}
	return bytes
}

// stateBytes is growth but for budgets. A run's first event counts whole, so its principal and
// the data of its setup do.
func stateBytes(entry *pb.Entry, event *pb.Event) int {
	withheld := event.Withheld
	bytes := printBytes * len(withheld.GetSecretPrints())
	if event.GetDecision().GetCallId() != "" {
		bytes += callBytes
	}
	if stateOnlyCounts(event) {
		return bytes
	}
	bytes += entryBytes
	if !stateKeeps(event) {
		return bytes
	}
	bytes += keptBytes(entry.Payload)
	if len(withheld.GetUnscreened()) > 0 || len(withheld.GetContestedIds()) > 0 {
		bytes += keptBytes(entry.Withheld)
	}
	return bytes
}

// stateOnlyCounts is true of the events of a denial, and of a decision that waits.
func stateOnlyCounts(event *pb.Event) bool {
	if decision := event.GetDecision(); decision != nil {
		return decision.Verdict != pb.Verdict_VERDICT_ALLOW
	}
	return event.GetGuardrailBlock() != nil
}

// stateKeeps is false of plain proposals and results, which may be most of a run.
func stateKeeps(event *pb.Event) bool {
	if decision := event.GetDecision(); decision != nil {
		return decision.Finding != nil
	}
	if result := event.GetActionResult(); result != nil {
		return result.Evidence != nil
	}
	return true
}

// keptBytes estimates JSON text that a state keeps. Conditions make a smaller copy of
// the values that they read.
func keptBytes(text string) int { return len(text) + footprint.OfJSON(text)*3/2 }

// eventBytes estimates the whole of an entry's event, once it is decoded.
func eventBytes(entry *pb.Entry) int {
	payload := len(entry.Payload) + footprint.OfJSON(entry.Payload)
	withheld := len(entry.Withheld) + footprint.OfJSON(entry.Withheld)
	return payload + withheld
}

func pageBytes(page []ledger.Record) int {
	bytes := 0
	for _, record := range page {
		bytes += eventBytes(record.Entry)
	}
	return bytes
}
