package main

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/interlock/bench/internal/engine"
	"example.com/interlock/bench/internal/mix"
)

// forgetful is an engine whose log holds one decision.
type forgetful struct{ engine.Engine }

func (forgetful) Recorded(context.Context) (int, error) { return 1, nil }

func TestAnEngineMustBeRightAndKeepItsDecisions(t *testing.T) {
	b, err := newBench(settings{
		Scratch: t.TempDir(),
		Cases:   200,
		Callers: []int{4},
		Rounds:  1,
		Round:   10 * time.Millisecond,
	})
	if err != nil {
		t.Fatal(err)
	}
	lax := mix.Pack(strings.Replace(string(b.mars), "e.value > 8", "e.value > 1", 1))
	for _, c := range []struct {
		pack    mix.Pack
		forgets bool
		want    string
	}{
		{pack: b.mars},
		{pack: lax, want: "wrong verdict"},
		{pack: b.mars, forgets: true, want: "recorded 1 decisions"},
	} {
		start := func(_ context.Context, _ string, cases []mix.Case) (engine.Engine, error) {
			e, err := engine.Core(c.pack, cases)
			if c.forgets {
				e = forgetful{e}
			}
			return e, err
		}
		_, err := b.measure(t.Context(), "test", b.part("", subject{name: "core", start: start}))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestTheReportJudgesMediansAndEndsWithTheHeadline(t *testing.T) {
	peers := comparison{Name: "peers", Callers: []int{64}}
	for _, rates := range [][]int{
		interlock: {1, 1000, 9000},
		opa:       {405, 405, 405},
		cerbos:    {333, 333, 333},
		floor:     {2000, 2000, 2000},
	} {
		var s series
		for _, rate := range rates {
			s.Rounds = append(s.Rounds, round{Callers: 64, Decisions: rate, Seconds: 1})
		}
		peers.Series = append(peers.Series, s)
	}
	got := (&report{Parts: []comparison{peers}}).String()
	for _, want := range []string{
		`over OPA's +2.469 +at least 2.5 +missed\n`,
		`over Cerbos's +3.003 +at least 3 +met\n`,
		`over the floor's +0.500 +at least 0.5 +met\n`,
		`\n64 callers: 2.4x OPA, 3.0x Cerbos, 0.50x floor\n$`,
	} {
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("no %q in:%s", want, got)
		}
	}
}

// A target names its subjects by their places, so a part must keep them there.
func TestTargetsCompareTheSubjectsThatTheyName(t *testing.T) {
	b, err := newBench(settings{Scratch: t.TempDir(), Cases: 1024, Callers: []int{64}})
	if err != nil {
		t.Fatal(err)
	}
	for want, q := range map[string]ratio{
		"Interlock over OPA":         overOPAAt8,
		"request ids over one call":  idsOverOneCall,
		"and outcomes over one call": outcomesOverOneCall,
		"1 replica over SQLite":      postgresOverSQLite,
	} {
		p, err := parts[q.part](t.Context(), b)
		if err != nil {
			t.Fatal(err)
		}
		if got := p.subjects[q.of].name + " over " + p.subjects[q.over].name; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
