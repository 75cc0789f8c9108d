package console

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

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
	for _, event := range a.CitedEvidence {
		if r := recordOf(event, a.ApprovalId+"-"); links[r.ID] == "" {
			c.Evidence, links[r.ID] = append(c.Evidence, r), "#"+url.PathEscape(r.Anchor)
		}
	}
	c.Arguments = argumentsOf(a.Proposal, a.Origins, links)
	return c
}

// Pending reports whether the approval still waits for an answer.
func (c *card) Pending() bool { return c.State == pb.ApprovalState_APPROVAL_STATE_PENDING }

// approval returns an approval as it stands, without waiting for its answer.
func (c *Console) approval(v *visit, id string) (*pb.Approval, error) {
	for req := (&pb.ListApprovalsRequest{RunId: policy.RunOf(id)}); ; {
		resp, err := c.client.ListApprovals(v.ctx, req)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(resp.Approvals, func(a *pb.Approval) bool { return a.ApprovalId == id }); i >= 0 {
			return resp.Approvals[i], nil
		}
		if req.PageToken = resp.NextPageToken; req.PageToken == "" {
			settled, err := c.client.AwaitApproval(v.ctx, &pb.AwaitApprovalRequest{ApprovalId: id})
			return settled.GetApproval(), err
		}
	}
}

func (c *Console) inboxPage(v *visit) error {
	d, err := c.deal(v, "")
	if err != nil {
		return err
	}
	if len(d.Cards) == 0 && v.FormValue("after") != "" {
		return v.redirect("/") // or it would say that nothing waits
	}
	return c.show(v, "inbox", view{Title: "Approvals", Section: "approvals", Refresh: d.refresh(v), Body: d})
}

type approvalView struct {
	// Deck has the one card.
	Deck   deck
	Notice string
}

func (c *Console) approvalPage(v *visit) error {
	a, err := c.approval(v, v.PathValue("approval"))
	if err != nil {
		return err
	}
	return c.show(v, "approval", view{
		Title: a.Proposal.GetAction(), Section: "approvals", Refresh: v.URL.EscapedPath(), Watch: a.RunId,
		Body: approvalView{Deck: deck{Cards: []*card{cardOf(v, a)}}},
	})
}

// resolve records an answer. If that fails it shows the approval as it stands,
// with the cause and with what was typed.
func (c *Console) resolve(v *visit) error {
	id, answer, note := v.PathValue("approval"), v.PostFormValue("answer"), strings.TrimSpace(v.PostFormValue("note"))
	var failure error
	switch {
	case answer != "approve" && answer != "reject":
		failure = problem{http.StatusBadRequest, "choose Approve or Reject"}
	case answer == "reject" && note == "":
		failure = problem{http.StatusBadRequest, "a rejection needs a reason, which the agent is given"}
	default:
		_, failure = c.client.ResolveApproval(v.ctx, &pb.ResolveApprovalRequest{
			ApprovalId: id, Approve: answer == "approve", Note: note, RequestId: once(id, answer, note),
		})
	}
	if failure == nil {
		return v.redirect(v.next(v.URL.EscapedPath()))
	}
	a, err := c.approval(v, id)
	if err != nil {
		return failure
	}
	p, again := problemOf(failure), cardOf(v, a)
	again.Typed, again.Next = note, v.next("")
	c.render(v, p.status, "approval", view{
		Title:   a.Proposal.GetAction(),
		Section: "approvals",
		Body:    approvalView{Deck: deck{Cards: []*card{again}}, Notice: p.message},
	})
	return nil
}

// once returns a request id that makes a double click one click.
func once(parts ...string) string {
	return fmt.Sprintf("console-%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
