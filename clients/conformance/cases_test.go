// Package conformance_test plays cases.json through the Go client and through
// HTTP JSON. The Python and TypeScript clients play the same file in their own
// tests, so all four must give the same verdicts, reason codes and results.
package conformance_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const pack = "conformance"

// A testCase is one run.
type testCase struct {
	Name string
	// Pack is "conformance" if it is empty.
	Pack      string
	Task      string
	Principal map[string]any
	Key       string
	Payload   map[string]any
	// Refused is the code of the error that starting the run gets, if any.
	Refused string
	Resumed bool
	// Labels are those that the run starts with, as a call has them.
	Labels []string
	Calls  []call
	// StaysOpen says that the host leaves the run, and does not finish it.
	StaysOpen bool `json:"stays_open"`
	// Fallback is the action that finishing the run issues, if any.
	Fallback string
	// Then is the next run on the same server.
	Then *testCase
}

// A call is one use of a tool. In Arguments and Returns, {"$integer": DIGITS} and
// {"$bytes": HEX} stand for values that a JSON parser would not keep.
type call struct {
	// Payload is added as evidence before the call.
	Payload   map[string]any
	Action    string
	Arguments map[string]any
	CallID    string `json:"call_id"`
	// Dies says that the host is allowed the call, and is not heard of again.
	Dies bool
	// Repeated says that the call ends as it did before, and its tool does not run.
	Repeated bool
	// Answered is what the operator does after the call has paused: "approves" or "rejects".
	Answered string
	// Operator is "approves" or "rejects". With neither, the call does not wait.
	Operator string
	// Returns is the tool's result, unless it Fails with this text.
	Returns any
	Fails   string
	// NotJSON marks a result that only a client can convert. Sent over HTTP as it
	// is, it must get an error.
	NotJSON bool `json:"not_json"`
	// Labels are all that the run has after the call, each as "NAME from ACTION-OR-SOURCE".
	Labels []string
	answer
}

// An answer is what the host learns of a call.
type answer struct {
	Verdict string
	Codes   []string
	Result  any
	// Error is the tool's failure, as screened.
	Error string
	// Unknown says that the call may have run before. It then has no verdict.
	Unknown bool
	// CanRetry says that a refusal gives a time in the future at which there is room.
	CanRetry      bool     `json:"can_retry"`
	ShadowVerdict string   `json:"shadow_verdict"`
	ShadowCodes   []string `json:"shadow_codes"`
}

// A host is an open run, reached in one way.
type host interface {
	// call puts c to the server, and reports how often the tool ran.
	call(c call) (got answer, ran int)
	// dieIn gets an ALLOW for c, and records no outcome.
	dieIn(c call)
	addPayload(payload map[string]any)
	resumed() bool
	labels() []string
	finish() (fallback string)
}

func readCases(t *testing.T) []testCase {
	decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile("cases.json"))))
	decoder.DisallowUnknownFields()
	var cases []testCase
	if err := decoder.Decode(&cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

// A starter opens a case's run, or returns the code of the server's refusal.
type starter func(t *testing.T, tc *testCase) (h host, refused string)

// play puts each case to a host that start returns.
func play(t *testing.T, start starter) {
	for _, first := range readCases(t) {
		t.Run(first.Name, func(t *testing.T) {
			for tc := &first; tc != nil; tc = tc.Then {
				playRun(t, start, tc)
			}
		})
	}
}

func playRun(t *testing.T, start starter, tc *testCase) {
	h, refused := start(t, tc)
	if refused != tc.Refused {
		t.Fatalf("starting was refused with %q, want %q", refused, tc.Refused)
	}
	if refused != "" {
		return
	}
	if h.resumed() != tc.Resumed {
		t.Errorf("resumed is %t, want %t", h.resumed(), tc.Resumed)
	}
	if got := h.labels(); !slices.Equal(got, tc.Labels) {
		t.Errorf("the run starts with the labels %q, want %q", got, tc.Labels)
	}
	for i, c := range tc.Calls {
		if c.Payload != nil {
			h.addPayload(c.Payload)
		}
		if c.Dies {
			h.dieIn(c)
			continue
		}
		got, ran := h.call(c)
		if diff := cmp.Diff(c.answer, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("call %d (-want +got):\n%s", i+1, diff)
		}
		if got := h.labels(); !slices.Equal(got, c.Labels) {
			t.Errorf("call %d: the labels are %q, want %q", i+1, got, c.Labels)
		}
		wantRan := 0
		if c.Verdict == "VERDICT_ALLOW" && !c.Repeated {
			wantRan = 1
		}
		if ran != wantRan {
			t.Errorf("call %d: the tool ran %d times", i+1, ran)
		}
	}
	if tc.StaysOpen {
		return
	}
	if got := h.finish(); got != tc.Fallback {
		t.Errorf("the fallback is %q, want %q", got, tc.Fallback)
	}
}

// expandTags returns a copy of v with its tagged values in place.
func expandTags(v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = expandTags(item)
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for key, item := range v {
			text, _ := item.(string)
			switch key {
			case "$integer":
				return json.Number(text)
			case "$bytes":
				return rawText(must(hex.DecodeString(text)))
			}
			object[key] = expandTags(item)
		}
		return object
	}
	return v
}

// rawText is text that is not UTF-8, and that encoding/json does not repair.
type rawText string

func (r rawText) MarshalJSON() ([]byte, error) {
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(string(r))
	return []byte(`"` + escaped + `"`), nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
