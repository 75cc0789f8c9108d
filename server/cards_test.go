package server

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// These tests show, in a browser, that nobody approves what they did not read.

func TestBrowserPutsNoCardInThePlaceOfOneThatEnded(t *testing.T) {
	onEachDevice(t, func(_ *testing.T, s *seat) {
		endings := map[string]func(id string){
			"Approved by operator": func(id string) { s.resolve(id, true) },
			"Nobody answered":      func(string) { s.advance(lifetime) },
		}
		for _, path := range []string{"/", "/runs/" + s.run} {
			for ending, end := range endings {
				read := s.ask(s.run, "read "+path+ending)
				s.goTo(path)
				aim, before := s.reach(approveOf(read)), s.layout()

				end(read)
				unread := s.ask(s.run, "unread "+path+ending)
				s.catchUp()
				s.tap(aim)
				s.stillWaiting(unread)
				s.unmoved(before)
				s.says(cardOf(read), ending)
				s.resolve(unread, false)
			}
		}
	})
}

func TestBrowserMovesNoCardHoweverOneEnds(t *testing.T) {
	onEachDevice(t, func(t *testing.T, s *seat) {
		ids := s.askMany(3)
		s.advance(lifetime / 2)
		ids = append(ids, s.ask(s.run, "late"), s.ask(s.run, "later"))
		s.goTo("/runs/" + s.run)
		s.reach(approveOf(ids[4]))
		before := s.layout()
		shows := func(id, ending string) {
			t.Helper()
			s.says(cardOf(id)+" footer", ending)
			s.unmoved(before)
		}

		s.resolve(ids[0], true)
		shows(ids[0], "Approved by operator")
		s.decides(pay(s.run, "bill 0", ids[0]), allow)
		shows(ids[0], "Spent")
		long := strings.Repeat("Not this one. ", 70)
		must(s.ResolveApproval(s.operator, &pb.ResolveApprovalRequest{ApprovalId: ids[1], Note: long}))
		shows(ids[1], "Rejected by operator: Not this one.")
		s.resolve(ids[2], true)
		s.advance(lifetime / 2)
		s.catchUp()
		shows(ids[2], "Approved by operator, but not used in time")
		s.resolve(ids[3], true)
		must(s.CancelRun(s.operator, &pb.CancelRunRequest{RunId: s.run}))
		shows(ids[3], "Approved by operator, but its run ended first")
		shows(ids[4], "Its run has ended")
	})
}

func TestBrowserTakesARepeatedTapOnceWhenMoreWait(t *testing.T) {
	onEachDevice(t, func(_ *testing.T, s *seat) {
		ids := s.askMany(28)
		s.goTo("/")
		for i := range 2 {
			aim, before := s.reach(approveOf(ids[i])), s.layout()
			for range 3 {
				s.tap(aim)
				s.awaited(ids[i])
				s.stillWaiting(ids[i+1:]...)
			}
			s.unmoved(before)
			s.says(cardOf(ids[i]), "Approved by operator")
		}
	})
}

func TestBrowserLocksAButtonThatANewPageBringsToTheHand(t *testing.T) {
	onEachDevice(t, func(t *testing.T, s *seat) {
		first := s.ask(s.run, "rent")
		s.goTo("/")
		aim := s.reach(approveOf(first))
		s.tap(aim)
		s.says(cardOf(first), "Approved by operator")
		second := s.ask(s.run, "fuel")
		s.goTo("/")
		equal(t, "the new button is under the hand", s.isAt(approveOf(second), aim), true)
		for range 2 {
			s.tap(aim)
			s.stillWaiting(second)
		}
		s.untilShown("Nothing was sent")

		s.tapMargin()
		s.tap(aim)
		equal(t, "approver", s.awaited(second).ResolvedBy, "operator")
	})
}

func TestBrowserHoldsBackACardThatWouldComeUnderTheHand(t *testing.T) {
	onEachDevice(t, func(t *testing.T, s *seat) {
		first := s.ask(s.run, "rent")
		s.goTo("/")
		aim := s.reach(approveOf(first))
		s.resolve(first, false)
		s.goTo("/")
		s.tap(aim)

		second := s.ask(s.run, "fuel")
		s.catchUp()
		equal(t, "a card is under the hand", s.isAt(".card", aim), false)
		s.tap(aim)
		s.stillWaiting(second)

		s.says("#show-new", "Show 1 new request")
		s.tap(s.reach("#show-new"))
		s.untilShown("fuel")
		s.catchUp()
		s.tap(s.reach(approveOf(second)))
		equal(t, "approver", s.awaited(second).ResolvedBy, "operator")
	})
}

func TestBrowserPushesNoLinkAsideForACard(t *testing.T) {
	s := sit(t, laptop)
	s.resolve(s.ask(s.run, "rent"), false)
	s.goTo("/runs/" + s.run)
	const link = ".timeline a"
	aim := s.reach(link)
	s.ask(s.run, "fuel")
	s.catchUp()
	equal(t, "the link is where it was", s.isAt(link, aim), true)

	// The keyboard reaches the card, and is not left on its buttons.
	s.do(chromedp.SendKeys(chromedp.CSS("#show-new"), kb.Enter))
	s.says(".card:not([hidden]):focus", "fuel")
}

func TestBrowserKeepsTheFocusOnACardThatEnds(t *testing.T) {
	s := sit(t, laptop)
	ids := s.askMany(3)
	s.goTo("/")
	s.write(noteOf(ids[0]), kb.Tab+kb.Tab)
	equal(t, "the focus", s.each(":focus", "innerText"), []string{"Approve PAY"})
	s.resolve(ids[0], false)
	s.catchUp()
	s.do(chromedp.KeyEvent(kb.Enter))
	s.stillWaiting(ids[1:]...)
	equal(t, "the focus", s.each(":focus", "id"), []string{"card-" + ids[0]})

	// One's own answer, with the key pressed again.
	s.write(noteOf(ids[1]), kb.Tab+kb.Tab+kb.Enter)
	s.awaited(ids[1])
	s.catchUp()
	s.do(chromedp.KeyEvent(kb.Enter))
	s.stillWaiting(ids[2])
	equal(t, "the focus", s.each(":focus", "id"), []string{"card-" + ids[1]})
}

func TestBrowserKeepsAHalfTypedNote(t *testing.T) {
	onEachDevice(t, func(t *testing.T, s *seat) {
		ids := s.askMany(3)
		s.goTo("/")
		survives := func(what, want string) {
			t.Helper()
			s.catchUp()
			equal(t, "the note after "+what, s.each(noteOf(ids[1]), "value"), []string{want})
		}
		s.write(noteOf(ids[1]), "Too")
		s.tap(s.reach(approveOf(ids[0])))
		s.awaited(ids[0])
		survives("an answer to another card", "Too")

		before := s.layout()
		s.do(chromedp.Reload())
		survives("a reload", "Too")
		s.unmoved(before)

		// Another tab signs out.
		evaluate[bool](s, `!!fetch("/signout", {method: "POST"}).then(() => document.body.id = "out")`)
		s.until(`document.body.id === "out" || location.pathname === "/signin"`)
		s.decides(propose(s.run, "PING"), allow)
		s.signInAgain()
		survives("a sign-in", "Too")
		s.unmoved(before)

		s.write(noteOf(ids[1]), kb.End+" much")
		before = s.layout()
		s.resolve(ids[1], true)
		s.says(cardOf(ids[1]), "Approved by operator")
		s.do(chromedp.KeyEvent(", I think" + kb.Enter))
		survives("another's answer", "Too much, I think")
		s.unmoved(before)
		equal(t, "the next card's note", s.each(noteOf(ids[2]), "value"), []string{""})
	})
}

func TestBrowserMovesNoCardWhileTheServerIsAway(t *testing.T) {
	s := sit(t, phone)
	ids := s.askMany(2)
	s.goTo("/")
	s.write(noteOf(ids[0]), "Paid")
	before := s.layout()

	s.close()
	s.untilShown("cannot be reached")
	s.unmoved(before)
	s.do(chromedp.KeyEvent(kb.Enter))
	s.untilShown("may not have been taken")

	next := s.restart()
	next.resolve(ids[1], true)
	unread := next.ask(s.run, "unread")
	s.front = next.frontAt(s.http.listener.Addr().String(), HTTPConfig{})
	s.catchUp()
	s.unmoved(before)
	s.do(chromedp.KeyEvent(" already." + kb.Enter))
	equal(t, "note", s.awaited(ids[0]).Note, "Paid already.")
	s.stillWaiting(unread)
}

func TestBrowserSaysInPlaceWhyAnAnswerWasNotTaken(t *testing.T) {
	s := sit(t, laptop)
	ids := s.askMany(2)
	s.goTo("/")
	s.write(noteOf(ids[0]), "  ")
	before := s.layout()
	s.do(chromedp.KeyEvent(kb.Enter))
	s.untilShown("Your answer was not taken. A rejection needs a reason")
	s.unmoved(before)
}

// askToSeal starts a run that has tiles, of which only the first has a reading.
func (s *seat) askToSeal() (approvalID string) {
	s.run = must(s.StartRun(s.agent, &pb.StartRunRequest{Pack: "mars", Incident: &pb.Incident{
		IncidentId: "INC-1",
		Module:     "Module 4",
		Events:     []*structpb.Struct{fall("P1", "PRESSURE-A", "pressure_kpa")},
	}})).RunId
	req := propose(s.run, "SEAL_BULKHEAD")
	seal := req.GetProposal()
	seal.Target, seal.Rationale = "Module 4", "Fast loss."
	seal.RunbookId, seal.EvidenceIds = "RB-PRESSURE-01", []string{"P1"}
	return s.decides(req, needsApproval).ApprovalId
}

func fall(id, source, metric string) *structpb.Struct {
	return object(map[string]any{
		"id": id, "source": source, "trusted": true, "metric": metric,
		"previous_value": 78.9, "value": 68.2, "window_seconds": 60,
	})
}

func TestBrowserMovesNothingOnARunsPage(t *testing.T) {
	onEachDevice(t, func(t *testing.T, s *seat) {
		id := s.askToSeal()
		s.goTo("/runs/" + s.run)
		s.tap(s.reach(".cancel summary"))
		s.write(".cancel [name=note]", "Wrong")
		cancel, before := s.reach(".cancel button"), s.layout()

		must(s.AddEvidence(s.agent, &pb.AddEvidenceRequest{RunId: s.run, Events: []*structpb.Struct{
			fall("C1", "LIFE-SUPPORT", "co2_ppm"),
			fall("O1", "LIFE-SUPPORT", "o2_percent"),
		}}))
		s.catchUp()
		s.unmoved(before)
		s.do(chromedp.KeyEvent(" module."))
		s.tap(cancel)
		s.says(cardOf(id), "Its run has ended")
		s.says(".timeline", "Wrong module.")
		s.unmoved(before)
		equal(t, "forms that cancel", s.each(".cancel", "tagName"), []string{})
	})
}

func TestBrowserKeepsACardWhoseRunCannotBeRead(t *testing.T) {
	s := sit(t, laptop)
	damaged := s.start()
	lost := s.ask(damaged, "rent")
	s.catchUp()
	kept := s.ask(s.run, "fuel")
	s.catchUp()
	before := s.layout()
	equal(t, "cards", len(before), 2)

	s.close()
	s.tamper("DELETE FROM entries WHERE sequence = 2 AND run_id = '" + damaged + "'")
	s.front = s.restart().frontAt(s.http.listener.Addr().String(), HTTPConfig{})
	s.says(cardOf(lost), "can no longer be read")
	s.unmoved(before)
	s.stillWaiting(kept)
}
