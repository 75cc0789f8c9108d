package server

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	pb "example.com/interlock/proto/interlock/v1"
)

// This file works the console as a hand does: at places on the screen, whatever
// is there by then.

// A point is a place in the window.
type point struct{ X, Y float64 }

type device struct {
	name          string
	width, height int64
	touch         bool
}

var (
	laptop = device{name: "laptop", width: 1280, height: 800}
	phone  = device{name: "phone", width: 360, height: 780, touch: true}
)

// A seat is an operator at a device, and a run that asks for approvals.
type seat struct {
	*front
	browser
	device
	t   *testing.T
	run string
}

// onEachDevice runs a test with a mouse and then with a finger, on the inbox.
func onEachDevice(t *testing.T, test func(*testing.T, *seat)) {
	for _, d := range []device{laptop, phone} {
		t.Run(d.name, func(t *testing.T) { test(t, sit(t, d)) })
	}
}

func sit(t *testing.T, d device) *seat {
	t.Parallel() // most of such a test is waiting
	f := serve(t, setup{}).front(HTTPConfig{})
	s := &seat{front: f, browser: f.browse(t, "/"), device: d, t: t, run: f.start()}
	var options []chromedp.EmulateViewportOption
	if d.touch {
		options = append(options, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	s.do(chromedp.EmulateViewport(d.width, d.height, options...))
	return s
}

func cardOf(approvalID string) string    { return fmt.Sprintf("[id='card-%s']", approvalID) }
func approveOf(approvalID string) string { return cardOf(approvalID) + " .primary" }
func noteOf(approvalID string) string    { return cardOf(approvalID) + " [name=note]" }

func evaluate[T any](s *seat, format string, args ...any) T {
	s.t.Helper()
	value, err := chromedp.Run(s.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	ok(s.t, err)
	return value
}

func (s *seat) goTo(path string) {
	s.do(chromedp.Navigate(s.http.URL() + path))
	s.catchUp()
}

// catchUp waits until the page has been drawn again, and nothing is fading in. So
// no test is saved by the short time for which a new button takes no tap.
func (s *seat) catchUp() {
	s.t.Helper()
	s.advance(time.Millisecond)
	must(s.Authorize(s.agent, propose(s.run, "PING")))
	now := s.server.service.now().UnixMilli()
	s.until(fmt.Sprintf("Date.parse(document.body.dataset.now) >= %d", now))
	s.untilConnection("live")
	s.until("document.getAnimations().length === 0")
}

// reach scrolls an element into view, and returns its middle.
func (s *seat) reach(selector string) point {
	s.t.Helper()
	return evaluate[point](s, `{
		const element = document.querySelector(%q)
		element.scrollIntoView({block: "nearest"})
		const box = element.getBoundingClientRect();
		({X: box.x + box.width / 2, Y: box.y + box.height / 2})
	}`, selector)
}

func (s *seat) tap(p point) {
	s.t.Helper()
	if s.touch {
		s.do(chromedp.TapXY(p.X, p.Y))
	} else {
		s.do(chromedp.MouseEvent(chromedp.MouseMoved, p.X, p.Y), chromedp.MouseClickXY(p.X, p.Y))
	}
}

// tapMargin moves the hand to where there is nothing.
func (s *seat) tapMargin() { s.tap(point{2, 2}) }

func (s *seat) write(selector, text string) {
	s.t.Helper()
	s.tap(s.reach(selector))
	s.until(fmt.Sprintf("document.activeElement.matches(%q)", selector))
	s.do(chromedp.KeyEvent(text))
}

func (s *seat) signInAgain() {
	s.until(`document.readyState === "complete" && document.activeElement.name === "token"`)
	s.do(chromedp.KeyEvent(s.http.token + kb.Enter))
	s.catchUp()
}

// isAt reports whether a tap at p would land in an element.
func (s *seat) isAt(selector string, p point) bool {
	return evaluate[bool](s, "!!document.elementFromPoint(%v, %v)?.closest(%q)", p.X, p.Y, selector)
}

// layout returns where in the window each card is, and its size.
func (s *seat) layout() []string {
	return evaluate[[]string](s, `[...document.querySelectorAll(".card:not([hidden])")].map((card) => {
		const box = card.getBoundingClientRect()
		return [card.id, ...[box.x, box.y, box.width, box.height].map(Math.round)].join(" ")
	})`)
}

// unmoved checks that the cards of an earlier layout are still where they were.
func (s *seat) unmoved(before []string) {
	s.t.Helper()
	now := s.layout()
	equal(s.t, "the cards' places", now[:min(len(now), len(before))], before)
}

func (s *seat) says(selector, text string) {
	s.t.Helper()
	s.until(fmt.Sprintf("document.querySelector(%q).innerText.includes(%q)", selector, text))
}

// stillWaiting checks which approvals have no answer, once the page has caught up.
func (s *seat) stillWaiting(want ...string) {
	s.t.Helper()
	s.catchUp()
	var got []string
	for _, a := range must(s.ListApprovals(s.operator, new(pb.ListApprovalsRequest))).Approvals {
		got = append(got, a.ApprovalId)
	}
	equal(s.t, "the approvals that wait", got, want)
}

func (s *seat) askMany(n int) (ids []string) {
	for i := range n {
		ids = append(ids, s.ask(s.run, fmt.Sprint("bill ", i)))
	}
	return ids
}
