// Package record turns the events of a run into a report that holds no clock
// time and no random id, so that the same inputs give the same bytes.
//
// It copies what the ledger says, and decides nothing.
package record

import (
	"bytes"
	"encoding/json"
	"io"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/safetext"
)

// The stages of a run, in order.
const (
	Observe = "observe"
	Plan    = "plan"
	Execute = "execute"
	Review  = "review"
	Report  = "report"
)

// A Record is the report of one run.
type Record struct {
	RunID      string             `json:"run_id"`
	Gate       message            `json:"gate"`
	Plan       message            `json:"plan"`
	Outcomes   []outcome          `json:"outcomes"`
	Evidence   map[string]message `json:"evidence"`
	Findings   []message          `json:"findings"`
	Rejections []rejection        `json:"rejections"`
	Events     []entry            `json:"events"`
}

// An outcome is what became of a row of the plan.
type outcome struct {
	PlanRow    string `json:"plan_row"`
	Action     string `json:"action"`
	Status     string `json:"status"`
	Cause      string `json:"cause,omitempty"`
	EvidenceID string `json:"evidence_id,omitempty"`
}

// A rejection is one reason for a refusal.
type rejection struct {
	Action    string `json:"action,omitempty"`
	FindingID string `json:"finding_id,omitempty"`
	Rule      string `json:"rule,omitempty"`
	Code      string `json:"code"`
	Reason    string `json:"reason"`
}

// An entry is the report's account of one event of the run.
type entry struct {
	Sequence   int    `json:"sequence"`
	Stage      string `json:"stage"`
	Event      string `json:"event"`
	PlanRow    string `json:"plan_row,omitempty"`
	Action     string `json:"action,omitempty"`
	EvidenceID string `json:"evidence_id,omitempty"`
	FindingID  string `json:"finding_id,omitempty"`
	Detail     string `json:"detail,omitempty"`
	// What enforcing would have said, if shadow mode changed the verdict.
	ShadowVerdict string         `json:"shadow_verdict,omitempty"`
	ShadowReasons []shadowReason `json:"shadow_reasons,omitempty"`
}

// A shadowReason has no message, since that of a budget holds a time.
type shadowReason struct {
	Rule string `json:"rule,omitempty"`
	Code string `json:"code"`
}

// A message is encoded with all its fields, under their proto names.
type message struct{ proto.Message }

func (m message) MarshalJSON() ([]byte, error) {
	if m.Message == nil {
		return []byte("null"), nil
	}
	options := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}
	return options.Marshal(m.Message)
}

// Write writes the record as indented JSON.
func (r *Record) Write(w io.Writer) error { return WriteJSON(w, r) }

// WriteJSON writes v as indented JSON, with hidden characters as escapes.
func WriteJSON(w io.Writer, v any) error {
	compact, err := safetext.Marshal(v)
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, compact, "", "  "); err != nil {
		return err
	}
	_, err = w.Write(append(indented.Bytes(), '\n'))
	return err
}
