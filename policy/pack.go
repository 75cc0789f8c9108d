// Package policy is Interlock's pure core. It compiles a [Pack], and a [Run] of
// that pack sanitizes evidence, retrieves runbooks, and validates and
// authorizes proposals.
//
// It has no network, disk, clock, randomness or logger. An operation takes an
// input and the time, returns a reply, and leaves the events to record in
// [Run.Drain]. A run's state is a fold of [Run.Apply] over those events, so
// whoever holds them and the pack can recompute every decision.
//
// Messages are shared, not copied: do not modify one that was passed to this
// package or returned by it.
package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/screen"
	pb "example.com/interlock/proto/interlock/v1"
)

// A Pack is a compiled policy. It is immutable, and safe for concurrent use.
type Pack struct {
	info     *pb.Pack
	files    map[string]string
	warnings []string

	sources     map[string]*source
	sourceHint  string           // lists them
	readable    condition.Fields // what conditions may read of an event
	hasFreeText bool             // in a trusted source
	actions     map[string]*action
	runbooks    map[string]*runbook
	index       index // of the runbooks
	required    []*step
	builtIn     map[pb.ActionKind]*action
	report      report
	planner     *planner // nil if it has no plan
	proposals   proposalsSpec
	fallback    *fallbackSpec
	limits      limitsSpec
	lifetime    time.Duration // of an approval
	idle        time.Duration // the longest that a run may be left alone
	secrets     secrets
	screen      *screen.Screen // nil if switched off
}

// Info describes the pack.
func (p *Pack) Info() *pb.Pack { return p.info }

// Files returns the text that the revision is a digest of, by file name.
func (p *Pack) Files() map[string]string { return maps.Clone(p.files) }

// Warnings lists what is legal in the pack but probably not meant.
func (p *Pack) Warnings() []string { return slices.Clone(p.warnings) }

func revision(files map[string]string) string {
	h := sha256.New()
	for _, name := range names(files) {
		_, _ = fmt.Fprintf(h, "%s\n%d\n%s", name, len(files[name]), files[name])
	}
	return hex.EncodeToString(h.Sum(nil))
}

func names[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
