package policy_test

import (
	"net/url"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	pb "example.com/interlock/proto/interlock/v1"
)

// An echoDrawer draws texts and values that repeat a secret.
type echoDrawer struct {
	t      *rapid.T
	secret string
}

func (d echoDrawer) text() string {
	return oneOf(d.t,
		d.secret,
		"signed in with "+d.secret+".",
		"x"+d.secret+"0",
		"?pin="+url.QueryEscape(d.secret),
		hostile+d.secret,
	)
}

func (d echoDrawer) value() any {
	v := oneOf[any](d.t,
		d.text(),
		[]any{1, d.text()},
		map[string]any{d.text(): 1},
		map[string]any{"a": map[string]any{"b": d.text()}},
	)
	if n, err := strconv.ParseFloat(d.secret, 64); err == nil {
		return oneOf[any](d.t, v, n, []any{n})
	}
	return v
}

func (d echoDrawer) item() *structpb.Struct {
	key := oneOf(d.t,
		"id", "source", "metric", "state", "value", "note", "extra", "undeclared", d.text())
	fields := map[string]any{"note": "fine", key: d.value()}
	return update{id: "ECHO", metric: "b", state: "open"}.item(fields)
}

func (d echoDrawer) result() any { return oneOf[any](d.t, d.value(), d.item().AsMap()) }

func (d echoDrawer) outcome() pb.Outcome { return oneOf(d.t, executed, errored) }

func (d echoDrawer) proposal() *pb.Proposal {
	return &pb.Proposal{
		Action:      oneOf(d.t, "say", "page", d.text()),
		Target:      d.text(),
		Rationale:   d.text(),
		RunbookId:   d.text(),
		EvidenceIds: []string{d.text()},
		Arguments:   toStruct(map[string]any{oneOf(d.t, "text", d.text()): d.value()}),
	}
}

func toStruct(fields map[string]any) *structpb.Struct { return must(structpb.NewStruct(fields)) }

// echo gives the run a secret, and then has tools, the model and people repeat it.
func (h *history) echo(t *rapid.T, secret string) {
	draw := echoDrawer{t, secret}
	if rapid.Bool().Draw(t, "argument") {
		user := oneOf(t, "ann", "ann", draw.value())
		arguments := toStruct(map[string]any{"pin": secret, "user": user})
		login := &pb.Proposal{Action: "login", Arguments: arguments}
		h.execute(login, draw.outcome(), draw.result())
	} else {
		result := map[string]any{"key": secret, "note": draw.text()}
		h.execute(&pb.Proposal{Action: "vault"}, executed, result)
	}
	for range rapid.IntRange(0, 4).Draw(t, "echoes") {
		switch oneOf(t, "result", "evidence", "proposal", "reply", "error", "note", "restart") {
		case "result":
			p := &pb.Proposal{Action: oneOf(t, "read", "mail", "say")}
			h.execute(p, draw.outcome(), draw.result())
		case "evidence":
			h.send([]*structpb.Struct{draw.item()}, false)
		case "proposal":
			h.propose(draw.proposal(), "")
		case "reply":
			h.say(draw.text())
		case "error":
			must(h.RecordModelError(&pb.RecordModelErrorRequest{Message: draw.text()}, h.now))
		case "note":
			id := h.propose(&pb.Proposal{Action: "say"}, "").DecisionId
			req := &pb.RecordOutcomeRequest{
				DecisionId: id,
				Outcome:    draw.outcome(),
				Note:       draw.text(),
			}
			must(h.RecordOutcome(req, h.now))
		case "restart":
			h.restart()
		}
	}
}
