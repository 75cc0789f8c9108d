package rule

import (
	"cmp"
	"fmt"
	"iter"
	"math/big"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/tally"
	pb "example.com/interlock/proto/interlock/v1"
)

// A draw is what one call would take from one share of a budget.
type draw struct {
	budget       *Budget
	share        Share
	amount, used *big.Rat
	fits         bool
	roomAt       time.Time // if it does not fit; zero if it never will
}

func newDraw(budget *Budget, share Share, amount *big.Rat, counted Tally, now time.Time) *draw {
	d := &draw{budget: budget, share: share, amount: amount, used: counted.Used(now, budget.Window)}
	d.fits = tally.Fits(d.used, amount, budget.Max)
	if !d.fits {
		d.roomAt = counted.FallsTo(new(big.Rat).Sub(budget.Max, amount), budget.Window)
	}
	return d
}

// use is the draw as a decision records it.
func (d *draw) use() *pb.BudgetUse {
	use := &pb.BudgetUse{
		Budget: d.share.Budget,
		Per:    d.share.Per,
		Used:   tally.Format(d.used),
		Amount: tally.Format(d.amount),
		Max:    tally.Format(d.budget.Max),
		Window: durationpb.New(d.budget.Window),
	}
	if !d.roomAt.IsZero() {
		use.RoomAt = timestamppb.New(d.roomAt)
	}
	return use
}

// refusal does not name the share, which may come from the proposal.
func (d *draw) refusal(arguments []string, field string) *pb.Reason {
	var parts []string
	for _, argument := range arguments {
		parts = append(parts, cmp.Or(argument, "this call"))
	}
	what, use := strings.Join(parts, " plus "), d.use()
	reason := &pb.Reason{Field: field, Hint: "stay within the limit, or ask a human"}
	if d.budget.IsSum() {
		reason.Code = pb.CodeSumLimit
		reason.Message = fmt.Sprintf("%s would take the run's %s past %s, of which %s is used",
			what, use.Budget, use.Max, use.Used)
		return reason
	}
	room := "it will not fit by waiting"
	if use.RoomAt != nil {
		nextSecond := d.roomAt.Add(time.Second - 1).Truncate(time.Second)
		room = "there is room again at " + nextSecond.Format(time.RFC3339)
		reason.Hint = "wait until there is room, or ask a human"
	}
	reason.Code = pb.CodeBudgetLimit
	reason.RetryAt = use.RoomAt
	reason.Message = fmt.Sprintf("%s would take budget %s past %s in %s, of which %s is used; %s",
		what, use.Budget, use.Max, packspec.FormatWindow(d.budget.Window), use.Used, room)
	return reason
}

// adders yields, for each budget and sum that the rules add to, one of them.
func (s *Set) adders() iter.Seq[*addsTo] {
	return func(yield func(*addsTo) bool) {
		var seen []*Budget
		for _, r := range s.rules {
			t, adds := r.test.(*addsTo)
			if !adds || slices.Contains(seen, t.budget) {
				continue
			}
			seen = append(seen, t.budget)
			if !yield(t) {
				return
			}
		}
	}
}

// Shares returns those of the pack's budgets that must be read before a call is judged.
func (s *Set) Shares(call *Call) []Share {
	var shares []Share
	for t := range s.adders() {
		if share, err := t.share(call); err == nil && !t.budget.IsSum() {
			shares = append(shares, share)
		}
	}
	return shares
}

// Uses returns how a call finds each of the pack's budgets that it would add to.
func (s *Set) Uses(call *Call) []*pb.BudgetUse {
	var uses []*pb.BudgetUse
	for t := range s.adders() {
		if t.budget.IsSum() {
			continue
		}
		if d, err := t.draw(call); err == nil {
			uses = append(uses, d.use())
		}
	}
	return uses
}

// Sums yields what an ALLOW, an approved one too, adds to each of its run's sums.
func (s *Set) Sums(allowed *pb.Proposal) iter.Seq2[*Budget, *big.Rat] {
	return func(yield func(*Budget, *big.Rat) bool) {
		for t := range s.adders() {
			if t.budget.IsSum() && !yield(t.budget, t.amount(allowed)) {
				return
			}
		}
	}
}
