package console

import (
	"net/url"
	"slices"

	pb "example.com/interlock/proto/interlock/v1"
)

const maxCards = 25

// A cardList is the cards of a page.
type cardList struct {
	Cards []*card
	// More is the address of the approvals that wait behind them, if any do.
	More string
}

// AnyEnded reports whether some card no longer waits for an answer.
func (l cardList) AnyEnded() bool {
	return slices.ContainsFunc(l.Cards, func(c *card) bool { return !c.Pending() })
}

// listCards returns the approvals of a run, or of all runs. Those that the page shows
// already keep their places however they end, and new ones only follow them: a
// card in another's place could get the answer meant for that one.
func (c *Console) listCards(v *visit, run string) (cardList, error) {
	after := v.FormValue("after")
	req := &pb.ListApprovalsRequest{RunId: run, PageToken: after}
	resp, err := c.client.ListApprovals(v.ctx, req)
	if err != nil {
		return cardList{}, err
	}
	shown, err := c.shownCards(v, resp.Approvals)
	if err != nil {
		return cardList{}, err
	}
	list := cardList{Cards: shown}
	if resp.NextPageToken != "" {
		list.More = "?after=" + url.QueryEscape(resp.NextPageToken)
	}
	for _, a := range resp.Approvals {
		if !list.has(a.ApprovalId) {
			if len(list.Cards) == maxCards {
				list.More = "?after=" + url.QueryEscape(after)
				break
			}
			list.Cards = append(list.Cards, cardOf(v, a))
		}
		after = a.ApprovalId
	}
	page := list.refreshURL(v)
	for _, card := range list.Cards {
		card.Next = page + "#card-" + card.ApprovalId
	}
	return list, nil
}

// shownCards returns the cards that the visit's page has, as they stand now. It
// leaves out any that was pruned or damaged, which must not hide the others.
func (c *Console) shownCards(v *visit, pending []*pb.Approval) (cards []*card, _ error) {
	shown := v.URL.Query()["shown"]
	for _, id := range shown[:min(len(shown), maxCards)] {
		if a := findApproval(pending, id); a != nil {
			cards = append(cards, cardOf(v, a))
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

func (l cardList) has(approvalID string) bool {
	return slices.ContainsFunc(l.Cards, func(c *card) bool { return c.ApprovalId == approvalID })
}

// refreshURL returns the address of the visit's page, with the cards that it has.
func (l cardList) refreshURL(v *visit) string {
	query := v.URL.Query()
	query.Del("shown")
	for _, c := range l.Cards {
		query.Add("shown", c.ApprovalId)
	}
	address := url.URL{Path: v.URL.Path, RawQuery: query.Encode()}
	return address.String()
}

// A card is an approval, laid out for whoever must decide it.
type card struct {
	*pb.Approval
	Arguments []argument
	Evidence  records
	// Operator is whether the visitor may answer, and Own whether they asked.
	Operator, Own bool
	// Next is the page to go to after an answer, and Typed a note that was not taken.
	Next, Typed string
}

func cardOf(v *visit, a *pb.Approval) *card {
	c := &card{Approval: a, Operator: v.operator(), Own: a.AskedBy == v.caller.Name}
	links := map[string]string{}
	for _, item := range a.CitedEvidence {
		r := recordOf(item, a.ApprovalId+"-")
		if links[r.ID] == "" {
			c.Evidence = append(c.Evidence, r)
			links[r.ID] = "#" + url.PathEscape(r.Anchor)
		}
	}
	c.Arguments = argumentsOf(a.Proposal, a.Origins, links)
	return c
}

// Pending reports whether the approval still waits for an answer.
func (c *card) Pending() bool { return c.State == pb.ApprovalState_APPROVAL_STATE_PENDING }
