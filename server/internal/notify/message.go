package notify

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"example.com/interlock/internal/safetext"
	pb "example.com/interlock/proto/interlock/v1"
)

// A message is the body of a delivery. Slack reads the first three fields.
type message struct {
	Text        string `json:"text"`
	Markup      bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	Event       string `json:"event"`
	Pack        string `json:"pack"`
	RunID       string `json:"run_id"`
	ApprovalID  string `json:"approval_id,omitempty"`
	URL         string `json:"url"`

	Labels []label `json:"labels,omitempty"`
}

// compose words an event. It leaves out arguments, evidence and
// the model's rationale: whoever may read those can follow the link.
func compose(site string, entry *pb.Entry, run *pb.Observation, event *pb.Event, labels []label) message {
	m := message{
		Event:  entry.Event,
		Labels: labels,
		Pack:   run.Pack,
		RunID:  entry.RunId,
		URL:    site + "/runs/" + url.PathEscape(entry.RunId),
	}
	if a := event.GetApprovalBlock(); a != nil {
		m.ApprovalID = a.ApprovalId
		m.URL = site + "/approvals/" + url.PathEscape(a.ApprovalId)
	}
	m.Text = describe(run, event) + describeLabels(labels) + "\n" + m.URL
	return m
}

func describe(run *pb.Observation, event *pb.Event) string {
	where := inert(strings.TrimSpace(run.Pack + " " + run.Bundle.GetIncidentId()))
	if a := event.GetApprovalBlock(); a != nil {
		what := inert(a.Proposal.GetAction())
		if target := a.Proposal.GetTarget(); target != "" {
			what += ` on "` + inert(target) + `"`
		}
		until := a.ExpiresAt.AsTime().Format("Jan 2 15:04 MST")
		return fmt.Sprintf("Approval needed in %s: %s, until %s.", where, what, until)
	}
	if w := event.GetActionWithdrawn(); w != nil {
		return fmt.Sprintf("%s was withdrawn in %s: %s", inert(w.Action), where, inert(w.Note))
	}
	why := inert(strings.TrimSuffix(event.GetSafeFallback().GetMessage(), "."))
	return fmt.Sprintf("A human is needed in %s: %s", where, why)
}

// inert keeps only what no chat program reads as a mention, a link or markup.
// Escaping would not do: each has its own rules, and most link a bare domain.
func inert(text string) string {
	harmless := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -_,;", r) {
			return r
		}
		return '·'
	}
	return safetext.Clip(strings.Map(harmless, safetext.Line(text)), 200)
}
