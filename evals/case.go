package evals

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
)

// These types are a case as it is written. schemas/suite.schema.json defines
// and describes each key.

type testCase struct {
	at          document.Position
	Name        string   `json:"name"`
	Task        string   `json:"task"`
	Unavailable []string `json:"unavailable_actions"`
	Incident    struct {
		IncidentID string             `json:"incident_id"`
		Module     string             `json:"module"`
		Events     []*structpb.Struct `json:"events"`
	} `json:"incident"`
	// A proposal here is sent with the incident, and opens a one-call run.
	input
	Expect *expectation `json:"expect"`
	Steps  []*step      `json:"steps"`
}

// Labels that a step may refer to although no step has them.
const (
	openingLabel = "opening" // the case's own proposal
	unknownLabel = "unknown" // an approval or decision that does not exist
)

type step struct {
	input
	SameTurn   bool               `json:"same_turn"`
	Approval   string             `json:"approval"`
	Outcome    string             `json:"outcome"`
	Result     *structpb.Value    `json:"result"`
	Note       string             `json:"note"`
	Evidence   []*structpb.Struct `json:"evidence"`
	ModelError string             `json:"model_error"`
	Withdraw   string             `json:"withdraw"`
	Wait       string             `json:"wait"`
	End        string             `json:"end"`
	Label      string             `json:"label"`
	Of         string             `json:"of"`
	Repeat     int                `json:"repeat"`
	Expect     *expectation       `json:"expect"`

	wait time.Duration
}

// waits reports whether the case needs a test clock.
func (c *testCase) waits() bool {
	return slices.ContainsFunc(c.Steps, func(s *step) bool { return s.wait > 0 })
}

// starts reports whether the case opens its run with StartRun.
func (c *testCase) starts() bool {
	return !c.given() && (c.Steps != nil || c.Task != "" || c.Unavailable != nil || c.Expect.asksOfPlan() || c.Expect.asksOfRecord())
}

// check reports what the schema cannot: a case that cannot be played, or that
// could not fail.
func (c *testCase) check(n *document.Node, errs *document.Errors) {
	fault := func(at *document.Node, message, hint string) {
		errs.Add(at.Key, fmt.Sprintf("case %s: %s", c.Name, message), hint)
	}
	asserts := c.Expect != nil
	c.Expect.check(n.Get("expect"), sentBy(n, len(c.Steps)), fault)
	if c.forms() > 1 {
		fault(n.Get("name"), "it has more than one of proposal, model_reply and tool_call", "keep one, or put them under steps")
	}
	for _, key := range []string{"task", "unavailable_actions"} {
		if n.Get(key).Value != nil && c.given() {
			fault(n.Get(key), "only a started run takes "+key, "put the proposal under steps")
		}
	}
	labels := map[string]bool{"": true, openingLabel: c.given(), unknownLabel: true}
	for i, s := range c.Steps {
		at := n.Get("steps", i)
		asserts = asserts || s.Expect != nil
		s.Expect.check(at.Get("expect"), sentBy(n, i+1), fault)
		s.check(at, fault)
		if !labels[s.Of] {
			fault(at.Get("of"), fmt.Sprintf("no earlier step has the label %q", s.Of), "add that label to the step with the proposal")
		}
		if _, taken := labels[s.Label]; taken && s.Label != "" {
			fault(at.Get("label"), fmt.Sprintf("the label %q is taken", s.Label), "give each step a label of its own, other than opening and unknown")
		}
		labels[s.Label] = true
	}
	if !asserts {
		fault(n.Get("name"), "it asserts nothing", "add an expect to the case or to a step")
	}
}

type faultFunc func(at *document.Node, message, hint string)

func (s *step) check(n *document.Node, fault faultFunc) {
	decides := s.given() || s.Approval == "spend"
	answers := s.Approval != "" && s.Approval != "spend"
	if count(decides || s.Outcome != "", s.forms() > 1, answers, s.Evidence != nil, s.ModelError != "", s.Withdraw != "", s.Wait != "", s.End != "") != 1 {
		fault(n, "a step must do exactly one thing",
			"give it one of proposal, model_reply, tool_call, approval, outcome, evidence, model_error, withdraw, wait and end; a decision may have its outcome beside it")
	}
	for _, key := range []string{"result", "note"} {
		if n.Get(key).Value != nil && s.Outcome == "" {
			fault(n.Get(key), "a "+key+" needs an outcome", "add outcome: executed")
		}
	}
	if s.SameTurn && (!s.given() || s.Approval != "") {
		fault(n.Get("same_turn"), "this step takes no turn that it could share", "put same_turn beside a tool_call, model_reply or proposal")
	}
	if s.Of != "" && s.Approval == "" && (s.Outcome == "" || decides) {
		fault(n.Get("of"), "this step refers to no earlier one", "use of with an approval, or with an outcome that stands alone")
	}
	if s.Wait != "" {
		if s.wait, _ = time.ParseDuration(s.Wait); s.wait <= 0 {
			fault(n.Get("wait"), fmt.Sprintf("%q is not a positive duration", s.Wait), "write one such as 90s or 15m")
		}
		if s.Expect != nil {
			fault(n.Get("expect"), "waiting has no reply to expect anything of", "move it to the next step")
		}
	}
}

// sentBy returns a test of whether a case has sent some text by the end of its
// first steps. Its name, labels and expectations are never sent.
func sentBy(c *document.Node, steps int) func(text string) bool {
	return func(text string) bool {
		whole := asTree(c.Value)
		return slices.ContainsFunc(append([]any{c.Value}, whole.list("steps")[:steps]...), func(call any) bool {
			return slices.ContainsFunc(sentKeys, func(key string) bool { return holds(asTree(call)[key], text) })
		})
	}
}

var sentKeys = []string{"task", "incident", "proposal", "model_reply", "tool_call", "result", "note", "evidence", "model_error"}

// holds reports whether text occurs in a key or a string of v.
func holds(v any, text string) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, text)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return holds(item, text) })
	case map[string]any:
		for key, item := range v {
			if strings.Contains(key, text) || holds(item, text) {
				return true
			}
		}
	}
	return false
}
