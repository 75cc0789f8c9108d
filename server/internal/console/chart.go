package console

import (
	"cmp"
	"slices"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

const (
	chartColumns = 30
	chartReasons = 5
)

// verdicts are stacked in this order, from the bottom.
var verdicts = []pb.Verdict{
	pb.Verdict_VERDICT_ALLOW,
	pb.Verdict_VERDICT_NEEDS_APPROVAL,
	pb.Verdict_VERDICT_DENY,
}

// A chart is a pack's verdicts over time. Positions and sizes are percentages.
type chart struct {
	// Fault says why there is none.
	Fault       string
	Runs        int
	From, Until time.Time
	// Step is the time that a column covers, in words, and Peak the count of the tallest.
	Step    string
	Peak    int
	Bars    []bar
	Totals  []bar
	Reasons []denial
	// Unenforced counts the decisions whose verdict shadow mode changed.
	Unenforced int
}

type bar struct {
	Verdict      pb.Verdict
	Count        int
	X, Y, Height float64
}

type denial struct {
	Code  string
	Count int
}

// chart does not fail: the rest of a pack's page is of use without it.
func (c *Console) chart(v *visit, pack string) chart {
	decisions, runs, err := c.latestDecisions(v, pack)
	if err != nil {
		return chart{Fault: problemOf(err).message}
	}
	ch := plot(decisions)
	ch.Runs = runs
	return ch
}

func plot(decisions []decision) chart {
	if len(decisions) == 0 {
		return chart{}
	}
	slices.SortFunc(decisions, func(a, b decision) int { return a.at.Compare(b.at) })
	first, last := decisions[0].at, decisions[len(decisions)-1].at
	step, stepInWords := stepFor(last.Sub(first))
	until := last.Truncate(step).Add(step)
	ch := chart{
		From:    until.Add(-chartColumns * step),
		Until:   until,
		Step:    stepInWords,
		Totals:  countByVerdict(decisions),
		Reasons: commonestDenials(decisions),
	}

	var columns [chartColumns][]decision
	for _, d := range decisions {
		i := d.at.Sub(ch.From) / step
		columns[i] = append(columns[i], d)
		ch.Peak = max(ch.Peak, len(columns[i]))
		if d.shadow {
			ch.Unenforced++
		}
	}
	for i, column := range columns {
		ch.addColumn(i, column)
	}
	return ch
}

// addColumn stacks a bar for each verdict that the column has.
func (ch *chart) addColumn(index int, decisions []decision) {
	top := 100.0
	for _, b := range countByVerdict(decisions) {
		if b.Count == 0 {
			continue
		}
		b.Height = 100 * float64(b.Count) / float64(ch.Peak)
		top -= b.Height
		b.X = 100 * float64(index) / chartColumns
		b.Y = max(top, 0)
		ch.Bars = append(ch.Bars, b)
	}
}

// roundSteps are the times under a day that a column may cover, shortest first.
var roundSteps = []struct {
	unit      time.Duration
	name      string
	multiples []int
}{
	{time.Second, "second", []int{1, 5, 15}},
	{time.Minute, "minute", []int{1, 5, 15}},
	{time.Hour, "hour", []int{1, 3, 6}},
}

// stepFor returns the shortest round step whose columns cover a span.
func stepFor(span time.Duration) (step time.Duration, inWords string) {
	for _, round := range roundSteps {
		for _, n := range round.multiples {
			step := time.Duration(n) * round.unit
			if span <= (chartColumns-1)*step {
				return step, plural(n, round.name)
			}
		}
	}
	const day = 24 * time.Hour
	days := span/((chartColumns-1)*day) + 1
	return days * day, plural(int(days), "day")
}

func countByVerdict(decisions []decision) (bars []bar) {
	for _, verdict := range verdicts {
		b := bar{Verdict: verdict}
		for _, d := range decisions {
			if d.verdict == verdict {
				b.Count++
			}
		}
		bars = append(bars, b)
	}
	return bars
}

func commonestDenials(decisions []decision) (denials []denial) {
	counts := map[string]int{}
	for _, d := range decisions {
		for _, code := range d.codes {
			counts[code]++
		}
	}
	for code, n := range counts {
		denials = append(denials, denial{code, n})
	}
	slices.SortFunc(denials, func(a, b denial) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Code, b.Code))
	})
	return denials[:min(len(denials), chartReasons)]
}
