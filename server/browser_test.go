package server

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// A browser is a tab of a headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

// browse signs in at the form, by keyboard, on the way to path. Without Chromium
// it skips the test, or fails it in CI.
func (f *httpFixture) browse(t *testing.T, path string) browser {
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("chromium is not installed")
	}
	ok(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.WSURLReadTimeout(hangTimeout),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := context.WithTimeout(context.Background(), hangTimeout)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)

	b := browser{t, ctx}
	b.do(
		chromedp.Navigate(f.http.URL()+path),
		chromedp.SendKeys(chromedp.CSS("[name=token]"), f.http.token+kb.Enter),
	)
	b.untilConnection("live")
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ok(b.t, chromedp.Do(b.ctx, steps...))
}

// until waits for an expression to be true, from one page to the next if need be.
func (b browser) until(expression string) {
	b.t.Helper()
	last := ""
	for {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression)); holds {
			return
		}
		if b.ctx.Err() != nil {
			b.t.Fatalf("never true: %s\n%s", expression, last)
		}
		text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		if err == nil {
			last = text
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (b browser) untilShown(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

func (b browser) untilConnection(state string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.documentElement.dataset.connection === %q", state))
}

func (b browser) each(selector, property string) []string {
	script := fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.%s)", selector, property)
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[[]string](script)))
}

func TestBrowserApprovesAndRejects(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	b := f.browse(t, "/")
	run := f.start()
	b.untilShown("Nothing is waiting")
	in := func(approvalID, selector string) chromedp.CSS {
		return chromedp.CSS(fmt.Sprintf("[id=%q] %s", "card-"+approvalID, selector))
	}

	// What is being typed, and the focus, outlast an update.
	rent := f.ask(run, "rent")
	b.untilShown("rent")
	b.do(chromedp.SendKeys(in(rent, "[name=note]"), "Paid"))
	gas := f.ask(run, "gas")
	b.untilShown("gas")
	b.do(chromedp.KeyEvent(" already." + kb.Enter))
	rejected := f.awaited(rent)
	equal(t, "state", rejected.State, pb.ApprovalState_APPROVAL_STATE_REJECTED)
	equal(t, "note", rejected.Note, "Paid already.")

	b.untilShown("Rejected by operator: Paid already.")
	b.untilConnection("live")
	b.until("document.getAnimations().length === 0")
	b.do(chromedp.Click(in(gas, ".primary")))
	equal(t, "approver", f.awaited(gas).ResolvedBy, "operator")
	f.decides(pay(run, "gas", gas), allow)
	b.untilShown("Spent")
}

func TestBrowserTakesNoTapOnAButtonThatJustCame(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	b := f.browse(t, "/")
	// Time stands still for what fades in.
	b.until(`{ const animate = Element.prototype.animate; ` +
		`Element.prototype.animate = function (...a) { animate.apply(this, a).pause() }; true }`)
	f.ask(f.start(), "rent")
	b.untilShown("rent")
	taken := chromedp.Evaluate[bool](`document.querySelector(".card .primary").form` +
		`.dispatchEvent(new Event("submit", {bubbles: true, cancelable: true}))`)
	equal(t, "taken at once", must(chromedp.Run(b.ctx, taken)), false)
	b.until("document.getAnimations().forEach(a => a.finish()), true")
	equal(t, "taken later", must(chromedp.Run(b.ctx, taken)), true)
}

func TestBrowserShowsMarkupAsText(t *testing.T) {
	const markup = `<img src=x onerror="document.title='ran'"><b>bold</b></dd>`
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	message := structpb.NewStringValue("first " + markup)
	run := f.start(withField(reading("first", 20), "message", message))
	b := f.browse(t, "/runs/"+run)
	b.untilShown("first " + markup)

	f.addEvidence(run,
		object(map[string]any{"id": "mail", "source": "INBOX", "body": "later " + markup}),
	)
	req := pay(run, "acc\u202et\u200b "+markup, "")
	req.GetProposal().Rationale = "because " + markup
	f.decides(req, needsApproval)
	for _, text := range []string{"later ", "because ", "accU+202EtU+200B "} {
		b.untilShown(text + markup)
	}
	equal(t, "elements", b.each("main img, main b", "outerHTML"), []string{})
	title := must(chromedp.Run(b.ctx, chromedp.Title()))
	equal(t, "a script ran", strings.Contains(title, "ran"), false)
}

func TestBrowserFollowsARunAcrossARestart(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	run := f.start()
	b := f.browse(t, "/runs/"+run)
	f.decides(propose(run, "PING"), allow)
	b.untilShown("PING")

	f.close()
	b.untilShown("cannot be reached")
	next := f.restart()
	next.decides(propose(run, "ONCE"), allow) // while the page cannot hear it
	next.withHTTPAt(f.http.listener.Addr().String(), HTTPConfig{})
	b.untilConnection("live")
	next.decides(propose(run, "CALL"), allow)
	b.untilShown("CALL")
	equal(t, "steps", b.each(".step", "id"), []string{"step-1", "step-2", "step-3", "step-4"})
	equal(t, "actions", b.each(".step h3 code", "innerText"), []string{"PING", "ONCE", "CALL"})
}
