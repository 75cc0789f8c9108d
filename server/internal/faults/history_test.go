//go:build linux

package faults_test

import (
	"math"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A history is what callers asked and were told, with when they began and ended.
type history struct {
	mu  sync.Mutex
	ops []porcupine.Operation
}

const (
	// unanswered is the output of a call whose replica was killed. It may take effect at any
	// time after it began, so it never returns.
	unanswered = "unanswered"
	never      = math.MaxInt64
)

var clockStart = time.Now()

func tick() int64 { return int64(time.Since(clockStart)) }

// record makes a call, and reports whether it got an answer.
func (h *history) record(t *testing.T, input any, call func() (output string, err error)) bool {
	op := porcupine.Operation{Input: input, Call: tick()}
	output, err := call()
	op.Output, op.Return = output, tick()
	if err != nil {
		op.Output, op.Return = unanswered, never
	}
	if err != nil && status.Code(err) != codes.Unavailable {
		t.Errorf("got %v, want an answer or UNAVAILABLE", err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ops = append(h.ops, op)
	return err == nil
}

// check fails unless the calls could have been made one at a time, each at a moment between its
// start and its end.
func (h *history) check(t *testing.T, model porcupine.Model) {
	t.Helper()
	if result := porcupine.CheckOperationsTimeout(model, h.ops, hangTimeout); result != porcupine.Ok {
		t.Fatalf("the history is not shown to be linearizable (%s): %+v", result, h.ops)
	}
}

// fund is the budget of testdata/fund.
const fund = 200

// A spend is a call that draws on it.
type spend struct {
	call   string
	amount int
}

// notRecorded is the output of an unanswered spend that the ledger does not have.
const notRecorded = "not recorded"

// budgetModel allows exactly what fits. Its state is what is used.
var budgetModel = porcupine.Model{
	Init: func() any { return 0 },
	Step: func(state, input, output any) (bool, any) {
		after := state.(int) + input.(spend).amount
		switch {
		case output == notRecorded:
			return true, state
		case after <= fund:
			return output == "allow", after
		}
		return output == "deny", state
	},
}

// approvalSteps gives, for each state of an approval and each call, the answer and the next state.
var approvalSteps = map[[2]string][2]string{
	{"pending", "approve"}:  {"done", "approved"},
	{"pending", "reject"}:   {"done", "rejected"},
	{"pending", "spend"}:    {"needs_approval", "pending"},
	{"approved", "approve"}: {"not pending", "approved"},
	{"approved", "reject"}:  {"not pending", "approved"},
	{"approved", "spend"}:   {"allow", "spent"},
	{"rejected", "approve"}: {"not pending", "rejected"},
	{"rejected", "reject"}:  {"not pending", "rejected"},
	{"rejected", "spend"}:   {"deny", "rejected"},
	{"spent", "approve"}:    {"not pending", "spent"},
	{"spent", "reject"}:     {"not pending", "spent"},
	{"spent", "spend"}:      {"deny", "spent"},
}

// approvalModel needs no case for an unanswered call that had no effect: that one comes last.
var approvalModel = porcupine.Model{
	Init: func() any { return "pending" },
	Step: func(state, input, output any) (bool, any) {
		step := approvalSteps[[2]string{state.(string), input.(string)}]
		return output == step[0] || output == unanswered, step[1]
	},
}

func TestTheCheckerTellsGoodHistoriesFromBad(t *testing.T) {
	type ops = []porcupine.Operation
	op := func(input any, output string, call, end int64) porcupine.Operation {
		return porcupine.Operation{Input: input, Output: output, Call: call, Return: end}
	}
	most, approved := spend{amount: fund - 1}, op("approve", "done", 2, 3)
	for name, c := range map[string]struct {
		model     porcupine.Model
		good, bad ops
	}{
		"two racers take the last room": {
			model: budgetModel,
			good:  ops{op(most, "deny", 0, 2), op(most, "allow", 1, 3)},
			bad:   ops{op(most, "allow", 0, 2), op(most, "allow", 1, 3)},
		},
		"a refusal comes before the room is taken": {
			model: budgetModel,
			good:  ops{op(most, "allow", 0, never), op(most, "deny", 1, 2)},
			bad:   ops{op(most, "deny", 1, 2), op(most, "allow", 3, never)},
		},
		"an approval is spent twice": {
			model: approvalModel,
			good:  ops{approved, op("spend", unanswered, 4, never), op("spend", "allow", 5, 6)},
			bad:   ops{approved, op("spend", "allow", 4, 7), op("spend", "allow", 5, 6)},
		},
		"an approval is spent before it is given": {
			model: approvalModel,
			good:  ops{op("spend", "allow", 0, 4), approved},
			bad:   ops{op("spend", "allow", 0, 1), approved},
		},
		"two operators both settle it": {
			model: approvalModel,
			good:  ops{op("reject", "not pending", 0, 4), approved},
			bad:   ops{op("reject", "done", 0, 4), approved},
		},
	} {
		if !porcupine.CheckOperations(c.model, c.good) || porcupine.CheckOperations(c.model, c.bad) {
			t.Errorf("%s: the checker is wrong", name)
		}
	}
}
