package conformance_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"testing"
	"time"
)

// TestHTTP is a host with no client: it knows only the JSON that the docs show.
func TestHTTP(t *testing.T) {
	s := serve(t)
	play(t, func(t *testing.T, tc *testCase) (host, string) {
		h := &httpHost{service: s, t: t}
		status, body := h.post("StartRun", object{
			"pack":      cmp.Or(tc.Pack, pack),
			"task":      tc.Task,
			"principal": tc.Principal,
			"key":       tc.Key,
			"incident":  object{"payload": tc.Payload},
		})
		if status == http.StatusBadRequest && tc.Refused != "" && bytes.Contains(body, []byte(tc.Refused)) {
			return nil, tc.Refused
		}
		started := h.read("StartRun", status, body)
		h.runID, h.wasOpen = started.RunID, started.Resumed
		return h, ""
	})
}

type object = map[string]any

type httpHost struct {
	*service
	t       *testing.T
	runID   string
	wasOpen bool
	latest  reply
}

// A reply has the keys that a host reads, of whichever call.
type reply struct {
	RunID           string `json:"run_id"`
	DecisionID      string `json:"decision_id"`
	ApprovalID      string `json:"approval_id"`
	ApprovalGranted bool   `json:"approval_granted"`
	Earlier         *struct {
		Outcome string
		Result  any
	}
	Verdict       string
	Resumed       bool
	Reasons       []reason
	ShadowVerdict string   `json:"shadow_verdict"`
	ShadowReasons []reason `json:"shadow_reasons"`
	Result        any
	Progress      struct {
		Labels []struct{ Name, Action, Source string }
	}
	Fallback struct{ Proposal struct{ Action string } }
}

type reason struct {
	Code    string
	RetryAt time.Time `json:"retry_at"`
}

func (h *httpHost) post(method string, request object) (status int, body []byte) {
	url := h.url + "/interlock.v1.PolicyService/" + method
	encoded := bytes.NewReader(must(json.Marshal(request)))
	req := must(http.NewRequestWithContext(h.t.Context(), http.MethodPost, url, encoded))
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		h.t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	return resp.StatusCode, must(io.ReadAll(resp.Body))
}

func (h *httpHost) ask(method string, request object) reply {
	status, body := h.post(method, request)
	return h.read(method, status, body)
}

func (h *httpHost) read(method string, status int, body []byte) (r reply) {
	if err := json.Unmarshal(body, &r); err != nil || status != http.StatusOK {
		h.t.Fatalf("%s: status %d: %s", method, status, body)
	}
	h.latest = r
	return r
}

func (h *httpHost) requestOf(c call) object {
	proposal := object{"action": c.Action, "arguments": expandTags(c.Arguments)}
	return object{"run_id": h.runID, "proposal": proposal, "call_id": c.CallID}
}

func (h *httpHost) dieIn(c call) { h.ask("Authorize", h.requestOf(c)) }

func (h *httpHost) call(c call) (got answer, ran int) {
	request := h.requestOf(c)
	decision := h.ask("Authorize", request)
	if decision.Verdict == "VERDICT_NEEDS_APPROVAL" {
		answered := decision.ApprovalGranted || h.answer(h.t, decision.ApprovalID, c.Operator)
		if answered {
			request["approval_id"] = decision.ApprovalID
			decision = h.ask("Authorize", request)
		} else {
			h.answer(h.t, decision.ApprovalID, c.Answered)
		}
	}
	switch earlier := decision.Earlier; {
	case earlier == nil:
	case earlier.Outcome == "OUTCOME_EXECUTED":
		return answer{Verdict: "VERDICT_ALLOW", Result: earlier.Result}, 0
	case earlier.Outcome == "OUTCOME_ERROR":
		return answer{Verdict: "VERDICT_ALLOW", Error: earlier.Result.(string)}, 0
	default:
		return answer{Unknown: true}, 0
	}
	got.Verdict = decision.Verdict
	if decision.ShadowVerdict != "VERDICT_UNSPECIFIED" {
		got.ShadowVerdict = decision.ShadowVerdict
	}
	for _, reason := range decision.ShadowReasons {
		got.ShadowCodes = append(got.ShadowCodes, reason.Code)
	}
	if got.Verdict != "VERDICT_ALLOW" {
		for _, reason := range decision.Reasons {
			got.Codes = append(got.Codes, reason.Code)
			got.CanRetry = reason.RetryAt.After(time.Now())
		}
		return got, 0
	}

	outcome := object{
		"run_id":      h.runID,
		"decision_id": decision.DecisionID,
		"outcome":     "OUTCOME_EXECUTED",
		"result":      expandTags(c.Returns),
	}
	if c.Fails != "" {
		outcome["outcome"] = "OUTCOME_ERROR"
		outcome["result"] = c.Fails
		got.Error, _ = h.ask("RecordOutcome", outcome).Result.(string)
		return got, 1
	}
	if c.NotJSON {
		if status, body := h.post("RecordOutcome", outcome); status != http.StatusBadRequest {
			h.t.Errorf("a result that JSON cannot carry got status %d: %s", status, body)
		}
		outcome["result"] = c.Result // as a client would have converted it
	}
	got.Result = h.ask("RecordOutcome", outcome).Result
	return got, 1
}

func (h *httpHost) addPayload(payload map[string]any) {
	h.ask("AddEvidence", object{"run_id": h.runID, "payload": payload})
}

func (h *httpHost) resumed() bool { return h.wasOpen }

func (h *httpHost) labels() (labels []string) {
	for _, l := range h.latest.Progress.Labels {
		labels = append(labels, l.Name+" from "+cmp.Or(l.Action, l.Source))
	}
	return labels
}

func (h *httpHost) finish() string {
	return h.ask("FinishRun", object{"run_id": h.runID}).Fallback.Proposal.Action
}
