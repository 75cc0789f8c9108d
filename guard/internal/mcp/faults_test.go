//go:build unix

package mcp_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/interlock/guard"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestNothingIsForwardedWhileThePolicyServerIsDown(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	for range 2 { // before the run has started, and within it
		before := r.reached()
		r.down.Store("*")
		contains(t, r.call("echo", `{}`), "ERROR", "this call did not run")
		equal(t, "reached", r.reached(), before)
		r.down.Store("")
		equal(t, "once it is back", r.call("echo", `{}`), "done")
	}
	r.down.Store("RecordOutcome")
	got := r.call("echo", `{}`)
	contains(t, got, "ERROR", "the tool ran, but its outcome is unrecorded")
	equal(t, "an unscreened result is shown", strings.Contains(got, "done"), false)
}

func TestACancelledRunIsNotReplaced(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	r.call("echo", `{}`)
	must(r.CancelRun(r.asOperator(), &pb.CancelRunRequest{RunId: r.runs()[0].RunId}))
	contains(t, r.call("echo", `{}`), "ERROR", pb.CodeRunClosed, "restarting this MCP server")
	equal(t, "record", r.record(), "allow executed cancelled deny")
}

// pids returns those of a tool server that has misbehaved, and of its child.
func (r *rig) pids() (pids [2]int) {
	_, line, _ := strings.Cut(r.reached(), "pids ")
	must(fmt.Sscan(line, &pids[0], &pids[1]))
	return pids
}

func (r *rig) gone() {
	r.t.Helper()
	for _, pid := range r.pids() {
		eventually(r.t, "the process has ended", func() bool {
			stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // an orphan may never be reaped
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

// freeze stops a child process, if it is still there. The signal alone is not enough:
// until one thread has taken it, the others go on answering.
func freeze(pid int) {
	_ = syscall.Kill(pid, syscall.SIGSTOP)
	for {
		_, err := syscall.Wait4(pid, nil, syscall.WUNTRACED, nil)
		if !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

func TestAToolServerThatFailsLeavesARecordedErrorAndNoProcess(t *testing.T) {
	t.Parallel()
	for how, want := range map[string]string{
		"die":   "ended before it answered (exit status 3)",
		"hang":  "gave no answer in 5s",
		"junk":  "sent something that is not MCP",
		"flood": "past the limit of 64 MiB",
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, setup{tools: func(s *guard.ToolServer, _ string) {
				if how == "hang" {
					s.Timeout = 5 * time.Second
				}
			}})
			contains(t, r.call("act", `{"as": "`+how+`"}`), "ERROR", want)
			equal(t, "record", r.record(), "allow error")
			r.gone()
			equal(t, "the next call", r.call("echo", `{}`), "done")
		})
	}
}

func TestAServersOwnErrorLeavesItRunning(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	slow := r.start(t.Context(), "act", `{"as": "meet"}`)
	contains(t, r.call("act", `{"as": "code"}`), "ERROR", "-32005: no such row")
	r.call("act", `{"as": "meet"}`)
	equal(t, "a call beside it", <-slow, "done")
}

func TestAServerThatHangsIsStoppedThoughTheAgentGaveUpFirst(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{tools: func(s *guard.ToolServer, _ string) { s.Timeout = 5 * time.Second }})
	ctx, giveUp := context.WithCancel(t.Context())
	result := r.start(ctx, "act", `{"as": "hang"}`)
	eventually(t, "the call has arrived", func() bool { return strings.Contains(r.reached(), "pids") })
	freeze(r.pids()[0])
	giveUp()
	<-result
	r.gone()
}

func TestNoProcessOutlivesTheGateway(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	equal(t, "result", r.call("act", `{"as": "fork"}`), "done")
	r.hangUp()
	r.gone()

	r = newRig(t, setup{})
	result := r.start(t.Context(), "act", `{"as": "hang"}`)
	eventually(t, "the call has arrived", func() bool { return strings.Contains(r.reached(), "pids") })
	r.stop()
	<-r.ended
	<-result
	r.gone()
	equal(t, "record", r.record(), "allow error escalated")
}
