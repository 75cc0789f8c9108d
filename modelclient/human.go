package modelclient

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/safetext"
	pb "example.com/interlock/proto/interlock/v1"
)

// Human returns a client that lets a person pick each step from a menu of the
// pack's actions. The steps go to the server in the pack's dialect, and are
// judged as a model's are. Once readLine fails, the error matches ErrUnavailable.
func Human(pack *pb.Pack, readLine func(context.Context) (string, error), out io.Writer) Client {
	return &human{pack: pack, readLine: readLine, out: out}
}

type human struct {
	pack     *pb.Pack
	readLine func(context.Context) (string, error)
	out      io.Writer
	shown    int  // events of the bundle
	gone     bool // the input has ended
}

func (h *human) Complete(ctx context.Context, req Request) (Message, error) {
	m, err := h.step(ctx, req)
	if h.gone {
		return Message{}, unavailable("the input ended before the run did")
	}
	return m, err
}

func (h *human) step(ctx context.Context, req Request) (Message, error) {
	b := briefingIn(req)
	h.brief(b)
	action := h.pick(ctx, slices.DeleteFunc(slices.Clone(h.pack.Actions), func(a *pb.Action) bool { return slices.Contains(b.unavailable, a.Name) }))
	p := &pb.Proposal{Action: action.GetName(), Target: b.bundle.GetModule(), Rationale: "A person chose this step."}
	if action.GetKind() == pb.ActionKind_ACTION_KIND_ANSWER {
		switch h.pack.Dialect {
		case pb.Dialect_DIALECT_TOOL_CALLS:
			return Message{Role: RoleAssistant, Content: h.paragraphs(ctx)}, nil
		case pb.Dialect_DIALECT_REACT:
			return saying(map[string]any{"thought": p.Rationale, "answer": h.ask(ctx, "text")})
		}
	}
	if b.next.GetAction() == p.Action {
		p.Target = b.next.GetTarget()
	}
	p.Arguments = h.arguments(ctx, action.GetParameters())
	if action.GetNeedsRunbook() {
		p.RunbookId = h.ask(ctx, "runbook_id")
		p.EvidenceIds = strings.Fields(strings.ReplaceAll(h.ask(ctx, "evidence_ids"), ",", " "))
	}
	return reply(p, req)
}

// brief shows what a model would read and the transcript leaves out.
func (h *human) brief(b briefing) {
	events := b.bundle.GetTrustedTelemetry()
	for ; h.shown < len(events); h.shown++ {
		event, _ := safetext.JSON(events[h.shown]) // it was read from JSON
		h.say("EVIDENCE: %s", event)
	}
	if b.next != nil {
		h.say("Next in the plan: %s %s", b.next.Action, b.next.Target)
	}
}

// pick returns nil only if the input ends.
func (h *human) pick(ctx context.Context, menu []*pb.Action) *pb.Action {
	for i, a := range menu {
		h.say("%d) %s: %s", i+1, a.Name, a.Description)
	}
	for !h.gone {
		choice := h.ask(ctx, fmt.Sprintf("Your step (1-%d, or its name)", len(menu)))
		for i, a := range menu {
			if choice == a.Name || choice == strconv.Itoa(i+1) {
				return a
			}
		}
	}
	return nil
}

// arguments asks for each parameter, the required ones first. One that is left
// blank is left out, and it is the server that says whether that will do.
func (h *human) arguments(ctx context.Context, schema *structpb.Struct) *structpb.Struct {
	properties := schema.GetFields()["properties"].GetStructValue().GetFields()
	var names []string
	for _, name := range schema.GetFields()["required"].GetListValue().GetValues() {
		names = append(names, name.GetStringValue())
	}
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(properties)), func(name string) bool { return slices.Contains(names, name) })
	given := map[string]*structpb.Value{}
	for _, name := range append(names, optional...) {
		property, question := properties[name].GetStructValue().AsMap(), name
		if choices := property["enum"]; choices != nil {
			question = fmt.Sprint(name, " ", choices)
		}
		typed, value := h.ask(ctx, question), new(structpb.Value)
		if property["type"] == "string" || json.Unmarshal([]byte(typed), value) != nil {
			value = structpb.NewStringValue(typed)
		}
		if typed != "" {
			given[name] = value
		}
	}
	return &structpb.Struct{Fields: given}
}

func (h *human) paragraphs(ctx context.Context) string {
	h.say("Write the text, and end it with a line that holds only a full stop.")
	var lines []string
	for line := h.ask(ctx, ""); line != "." && !h.gone; line = h.ask(ctx, "") {
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (h *human) ask(ctx context.Context, question string) string {
	if h.gone {
		return ""
	}
	_, _ = fmt.Fprint(h.out, safetext.Line(question), "> ")
	line, err := h.readLine(ctx)
	h.gone = err != nil
	return strings.ToValidUTF8(strings.TrimSpace(line), "\ufffd")
}

func (h *human) say(format string, args ...any) {
	_, _ = fmt.Fprintln(h.out, safetext.Line(fmt.Sprintf(format, args...)))
}
