package server

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// This file works the console as a person does, with a mouse or a finger: at places on
// the screen, whatever is there by then.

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

// A browserUser is an operator at a device, and a run that asks for approvals.
type browserUser struct {
	*httpFixture
	browser
	device
	t   *testing.T
	run string
}

// onEachDevice runs a test with a mouse and then with a finger, on the inbox.
func onEachDevice(t *testing.T, test func(*testing.T, *browserUser)) {
	for _, d := range []device{laptop, phone} {
		t.Run(d.name, func(t *testing.T) { test(t, newBrowserUser(t, d)) })
	}
}

func newBrowserUser(t *testing.T, d device) *browserUser {
	t.Parallel() // most of such a test is waiting
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	u := &browserUser{httpFixture: f, browser: f.browse(t, "/"), device: d, t: t, run: f.start()}
	var options []chromedp.EmulateViewportOption
	if d.touch {
		options = append(options, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	u.do(chromedp.EmulateViewport(d.width, d.height, options...))
	return u
}

func cardOf(approvalID string) string    { return fmt.Sprintf("[id='card-%s']", approvalID) }
func approveOf(approvalID string) string { return cardOf(approvalID) + " .primary" }
func noteOf(approvalID string) string    { return cardOf(approvalID) + " [name=note]" }

func evaluate[T any](u *browserUser, format string, args ...any) T {
	u.t.Helper()
	value, err := chromedp.Run(u.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	ok(u.t, err)
	return value
}

func (u *browserUser) goTo(path string) {
	u.do(chromedp.Navigate(u.http.URL() + path))
	u.catchUp()
}

// catchUp waits until the page has been drawn again, and nothing is fading in. So
// no test is saved by the short time for which a new button takes no tap.
func (u *browserUser) catchUp() {
	u.t.Helper()
	u.advance(time.Millisecond)
	must(u.Authorize(u.agent, propose(u.run, "PING")))
	now := u.server.service.now().UnixMilli()
	u.until(fmt.Sprintf("Date.parse(document.body.dataset.now) >= %d", now))
	u.untilConnection("live")
	u.until("document.getAnimations().length === 0")
}

// reach scrolls an element into view, and returns its middle.
func (u *browserUser) reach(selector string) point {
	u.t.Helper()
	return evaluate[point](u, `{
		const element = document.querySelector(%q)
		element.scrollIntoView({block: "nearest"})
		const box = element.getBoundingClientRect();
		({X: box.x + box.width / 2, Y: box.y + box.height / 2})
	}`, selector)
}

func (u *browserUser) tap(p point) {
	u.t.Helper()
	if u.touch {
		u.do(chromedp.TapXY(p.X, p.Y))
	} else {
		u.do(chromedp.MouseEvent(chromedp.MouseMoved, p.X, p.Y), chromedp.MouseClickXY(p.X, p.Y))
	}
}

// tapMargin moves the pointer to where there is nothing.
func (u *browserUser) tapMargin() { u.tap(point{2, 2}) }

func (u *browserUser) write(selector, text string) {
	u.t.Helper()
	u.tap(u.reach(selector))
	u.until(fmt.Sprintf("document.activeElement.matches(%q)", selector))
	u.do(chromedp.KeyEvent(text))
}

func (u *browserUser) signInAgain() {
	u.until(`document.readyState === "complete" && document.activeElement.name === "token"`)
	u.do(chromedp.KeyEvent(u.http.token + kb.Enter))
	u.catchUp()
}

// isAt reports whether a tap at p would land in an element.
func (u *browserUser) isAt(selector string, p point) bool {
	return evaluate[bool](u, "!!document.elementFromPoint(%v, %v)?.closest(%q)", p.X, p.Y, selector)
}

// layout returns where in the window each card is, and its size.
func (u *browserUser) layout() []string {
	return evaluate[[]string](u, `
		[...document.querySelectorAll(".card:not([hidden])")].map((card) => {
			const box = card.getBoundingClientRect()
			return [card.id, ...[box.x, box.y, box.width, box.height].map(Math.round)].join(" ")
		})`)
}

// unmoved checks that the cards of an earlier layout are still where they were.
func (u *browserUser) unmoved(before []string) {
	u.t.Helper()
	now := u.layout()
	equal(u.t, "the cards' places", now[:min(len(now), len(before))], before)
}

func (u *browserUser) says(selector, text string) {
	u.t.Helper()
	u.until(fmt.Sprintf("document.querySelector(%q).innerText.includes(%q)", selector, text))
}

// stillWaiting checks which approvals have no answer, once the page has caught up.
func (u *browserUser) stillWaiting(want ...string) {
	u.t.Helper()
	u.catchUp()
	var got []string
	for _, a := range u.allPending() {
		got = append(got, a.ApprovalId)
	}
	equal(u.t, "the approvals that wait", got, want)
}

func (u *browserUser) askMany(n int) (ids []string) {
	for i := range n {
		ids = append(ids, u.ask(u.run, fmt.Sprint("bill ", i)))
	}
	return ids
}
