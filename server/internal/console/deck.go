package console

import (
	"net/url"
	"slices"

	pb "example.com/interlock/proto/interlock/v1"
)

const maxCards = 25

// A deck is the cards of a page.
type deck struct {
	Cards []*card
	// More is the address of the approvals that wait behind them, if any do.
	More string
}

// AnyEnded reports whether some card no longer waits for an answer.
func (d deck) AnyEnded() bool {
	return slices.ContainsFunc(d.Cards, func(c *card) bool { return !c.Pending() })
}

// deal returns the approvals of a run, or of all runs. Those that the page shows
// already keep their places however they end, and new ones only follow them: a
// card in another's place could get the answer meant for that one.
func (c *Console) deal(v *visit, run string) (d deck, err error) {
	after := v.FormValue("after")
	resp, err := c.client.ListApprovals(v.ctx, &pb.ListApprovalsRequest{RunId: run, PageToken: after})
	if err != nil {
		return d, err
	}
	d.Cards, err = c.shownCards(v, resp.Approvals)
	if err != nil {
		return d, err
	}
	if resp.NextPageToken != "" {
		d.More = "?after=" + url.QueryEscape(resp.NextPageToken)
	}
	for _, a := range resp.Approvals {
		if !d.has(a.ApprovalId) {
			if len(d.Cards) == maxCards {
				d.More = "?after=" + url.QueryEscape(after)
				break
			}
			d.Cards = append(d.Cards, cardOf(v, a))
		}
		after = a.ApprovalId
	}
	for _, held := range d.Cards {
		held.Next = d.refresh(v) + "#card-" + held.ApprovalId
	}
	return d, nil
}

// shownCards returns the cards that the visit's page has, as they stand now. It
// leaves out any that was pruned or damaged, which must not hide the others.
func (c *Console) shownCards(v *visit, pending []*pb.Approval) (cards []*card, _ error) {
	shown := v.URL.Query()["shown"]
	for _, id := range shown[:min(len(shown), maxCards)] {
		i := slices.IndexFunc(pending, func(a *pb.Approval) bool { return a.ApprovalId == id })
		if i >= 0 {
			cards = append(cards, cardOf(v, pending[i]))
			continue
		}
		a, err := c.approval(v, id)
		switch pb.ErrorCode(err) {
		case pb.CodeRunUnknown, pb.CodeApprovalUnknown, pb.CodeChainBroken:
			continue
		}
		if err != nil {
			return nil, err
		}
		cards = append(cards, cardOf(v, a))
	}
	return cards, nil
}

func (d deck) has(approvalID string) bool {
	return slices.ContainsFunc(d.Cards, func(c *card) bool { return c.ApprovalId == approvalID })
}

// refresh returns the address of the visit's page, with the cards that it has.
func (d deck) refresh(v *visit) string {
	query := v.URL.Query()
	query.Del("shown")
	for _, c := range d.Cards {
		query.Add("shown", c.ApprovalId)
	}
	address := url.URL{Path: v.URL.Path, RawQuery: query.Encode()}
	return address.String()
}
