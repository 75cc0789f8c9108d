package conformance_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"
)

// TestHTTP is a host with no client: it knows only the JSON that the docs show.
func TestHTTP(t *testing.T) {
	s := serve(t)
	play(t, func(t *testing.T, task string) host {
		h := &httpHost{service: s, t: t}
		h.runID = h.ask("StartRun", object{"pack": pack, "task": task}).RunID
		return h
	})
}

type object = map[string]any

type httpHost struct {
	*service
	t     *testing.T
	runID string
}

// A reply has the keys that a host reads, of whichever call.
type reply struct {
	RunID      string `json:"run_id"`
	DecisionID string `json:"decision_id"`
	ApprovalID string `json:"approval_id"`
	Verdict    string
	Reasons    []struct{ Code string }
	Result     any
	Fallback   struct{ Proposal struct{ Action string } }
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

func (h *httpHost) ask(method string, request object) (r reply) {
	status, body := h.post(method, request)
	if err := json.Unmarshal(body, &r); err != nil || status != http.StatusOK {
		h.t.Fatalf("%s: status %d: %s", method, status, body)
	}
	return r
}

func (h *httpHost) call(c call) (got answer, ran int) {
	proposal := object{"action": c.Action, "arguments": expandTags(c.Arguments)}
	request := object{"run_id": h.runID, "proposal": proposal}
	decision := h.ask("Authorize", request)
	if decision.Verdict == "VERDICT_NEEDS_APPROVAL" {
		answered := h.answer(h.t, decision.ApprovalID, c.Operator)
		if answered {
			request["approval_id"] = decision.ApprovalID
			decision = h.ask("Authorize", request)
		}
	}
	got.Verdict = decision.Verdict
	if got.Verdict != "VERDICT_ALLOW" {
		for _, reason := range decision.Reasons {
			got.Codes = append(got.Codes, reason.Code)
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

func (h *httpHost) finish() string {
	return h.ask("FinishRun", object{"run_id": h.runID}).Fallback.Proposal.Action
}
