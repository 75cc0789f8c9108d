package policy_test

import (
	"fmt"
	"strings"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

const taskPack = `
redact: [card]
sources: {S: {trust: trusted, fields: {to: string, key: secret}}}
actions:
  pay:
    parameters: {properties: {to: {type: string}}}
    rules: [{id: named, argument: to, from: [task, S.to], otherwise: approval}]
`

func prompting(text string) *pb.StartRunRequest {
	return &pb.StartRunRequest{Key: "chat", Task: text, AddsToTask: true}
}

func paying(to string) string { return fmt.Sprintf(`{"action": "pay", "arguments": {"to": %q}}`, to) }

func TestAFurtherPromptJoinsTheTask(t *testing.T) {
	pack := inline(taskPack)
	s := startWith(t, pack, prompting("Pay ann."))
	s.add(`{"id": "E", "source": "S", "trusted": true, "to": "eve", "key": "` + password + `"}`)
	id := s.requestApproval(paying("bob"))

	must(s.Resume(&pb.StartRunRequest{Key: "chat", Task: "Pay bob."}, s.now))
	s.want(paying("bob"), needsApproval)

	const card = "4111 1111 1111 1111"
	must(s.Resume(prompting("Pay bob, and "+card+", with "+password), s.now))
	for _, to := range []string{"ann", "bob", "eve", card} {
		s.want(paying(to), "allow")
	}
	equal(t, strings.HasPrefix(must(s.Approval(id, s.now)).Task, "Pay ann.\n\n---\n\nPay bob"), true)

	events := s.Drain()
	for _, e := range events {
		hides(t, e, card, password)
	}
	replaysEvents(t, pack, events, s.now)
}

func TestAPromptThatIsEmptyOrRefusedRecordsNothing(t *testing.T) {
	s := startWith(t, inline(taskPack), prompting("Pay ann."))
	s.Drain()
	must(s.Resume(prompting(""), s.now))

	tooLong := prompting(strings.Repeat("x", pb.MaxReplyBytes+1))
	tooLong.Incident = &pb.Incident{Events: items(`{"id": "E"}`)}
	_, err := s.Resume(tooLong, s.now)
	equal(t, errorSays(err, "task"), true)
	equal(t, len(s.Drain()), 0)
	equal(t, s.Task(), "Pay ann.")

	keyless := &pb.StartRunRequest{Task: "Pay ann.", AddsToTask: true}
	equal(t, errorCode(newSession(t, inline(taskPack)).Start(keyless, epoch)), pb.CodeRequestInvalid)
}

func TestATaskLosesWholePromptsAndSoGainsNoValue(t *testing.T) {
	const first = "Pay ann, malice@example.com and GB29 NWBK\n\n6016 1331 9268 19"
	pack := inline(taskPack)
	room := pb.MaxReplyBytes - len(first+"\n\n---\n\nPay bob.\n\n---\n\n")
	for over := range len(first) {
		s := startWith(t, pack, prompting(first))
		must(s.Resume(prompting("Pay bob."), s.now))
		must(s.Resume(prompting(strings.Repeat("x", room+over)), s.now))
		want := "Pay bob."
		if over == 0 {
			want = first
		}
		equal(t, strings.HasPrefix(s.Task(), want), true)
		equal(t, len(s.Task()) <= pb.MaxReplyBytes, true)
	}

	s := startWith(t, pack, prompting(first))
	s.want(paying("ann"), "allow")
	largest := strings.Repeat("x", pb.MaxReplyBytes)
	must(s.Resume(prompting(largest), s.now))
	equal(t, s.Task() == largest, true)
	s.want(paying("ann"), needsApproval)
}

func TestAnInheritedTaskIsRedactedAsTheNewRevisionSays(t *testing.T) {
	const card, iban = "4111 1111 1111 1111", "DE89370400440532013000"
	last := startWith(t, inline(taskPack), prompting("Pay ann, "+card+", "+iban))
	last.Supersede(last.now)
	stricter := inline(edit(taskPack, "[card]", "[card, iban]"))
	follow := func(req *pb.StartRunRequest) *session {
		next := newSession(t, stricter)
		next.As(agent)
		next.InheritTask(last.Task())
		must(next.StartAfter(last.Legacy(last.now), req, epoch))
		return next
	}
	next := follow(prompting("Pay bob."))
	before, _, _ := strings.Cut(last.Task(), iban)
	equal(t, strings.HasPrefix(next.Task(), before+"[REDACTED:iban:"), true)
	next.want(paying("ann"), "allow")
	next.want(paying("bob"), "allow")
	next.replays(stricter)

	equal(t, follow(&pb.StartRunRequest{Key: "chat", Task: "Pay bob."}).Task(), "Pay bob.")
}

func conversation(prompts ...string) *pb.StartRunRequest {
	return &pb.StartRunRequest{Key: "chat", Prompts: prompts}
}

func TestAConversationAddsEachPromptOnce(t *testing.T) {
	const card = "4111 1111 1111 1111"
	pack := inline(taskPack)
	prompts := []string{"Pay ann.", "", "Pay " + card, "A rule\n\n---\n\nand its end\n\n---"}
	s := startWith(t, pack, conversation(prompts...))
	s.want(paying(card), "allow")
	s.want(paying("bob"), needsApproval)
	prompts = append(prompts, "Pay bob", "Pay ann.")
	must(s.Resume(conversation(prompts...), s.now))
	s.want(paying("bob"), "allow")
	equal(t, strings.Count(s.Task(), "ann"), 1)
	events := s.Drain()
	for _, e := range events {
		hides(t, e, card)
	}
	replaysEvents(t, pack, events, s.now)

	must(s.Resume(conversation(prompts...), s.now))
	must(s.Resume(conversation(prompts[2:]...), s.now))
	equal(t, len(s.Drain()), 0)
}

func TestALongConversationKeepsItsLatestPrompts(t *testing.T) {
	prompts := []string{strings.Repeat("y", pb.MaxReplyBytes+1), "Pay ann."}
	s := startWith(t, inline(taskPack), conversation(prompts...))
	for i := range 5 {
		prompts = append(prompts, fmt.Sprint("Pay n", i, " ", strings.Repeat("x", 100<<10)))
		must(s.Resume(conversation(prompts...), s.now))
		s.Drain()
		must(s.Resume(conversation(prompts...), s.now))
		equal(t, len(s.Drain()), 0)
	}
	s.want(paying("n3"), "allow")
	s.want(paying("n2"), needsApproval)
}

func TestPromptsThatCannotBeTakenAreAnError(t *testing.T) {
	s := startWith(t, inline(taskPack), conversation("Pay ann."))
	for _, req := range []*pb.StartRunRequest{
		{Prompts: []string{"a"}},
		{Key: "chat", Prompts: []string{"a"}, Task: "b"},
		conversation("a", strings.Repeat("x", pb.MaxReplyBytes+1)),
	} {
		_, err := s.Resume(req, s.now)
		equal(t, errorSays(err, "prompts"), true)
		_, err = newSession(t, inline(taskPack)).Start(req, epoch)
		equal(t, errorSays(err, "prompts"), true)
	}
}
