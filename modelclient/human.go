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
	pack       *pb.Pack
	readLine   func(context.Context) (string, error)
	out        io.Writer
	itemsShown int // of the bundle's trusted evidence
	inputEnded bool
}

func (h *human) Complete(ctx context.Context, req Request) (Message, error) {
	m, err := h.step(ctx, req)
	if h.inputEnded {
		return Message{}, unavailable("the input ended before the run did")
	}
	return m, err
}

func (h *human) step(ctx context.Context, req Request) (Message, error) {
	b := briefingIn(req)
	h.showBriefing(b)
	menu := slices.DeleteFunc(slices.Clone(h.pack.Actions), func(a *pb.Action) bool {
		return slices.Contains(b.unavailable, a.Name)
	})
	action := h.askAction(ctx, menu)
	p := &pb.Proposal{
		Action:    action.GetName(),
		Target:    b.bundle.GetModule(),
		Rationale: "A person chose this step.",
	}
	if action.GetKind() == pb.ActionKind_ACTION_KIND_ANSWER {
		switch h.pack.Dialect {
		case pb.Dialect_DIALECT_TOOL_CALLS:
			return textReply(h.askText(ctx)), nil
		case pb.Dialect_DIALECT_REACT:
			answer := h.ask(ctx, "text")
			return jsonReply(map[string]any{"thought": p.Rationale, "answer": answer})
		}
	}
	if b.next.GetAction() == p.Action {
		p.Target = b.next.GetTarget()
	}
	p.Arguments = h.askArguments(ctx, action.GetParameters())
	if action.GetNeedsRunbook() {
		p.RunbookId = h.ask(ctx, "runbook_id")
		ids := h.ask(ctx, "evidence_ids")
		p.EvidenceIds = strings.Fields(strings.ReplaceAll(ids, ",", " "))
	}
	return proposalReply(p, req)
}

// showBriefing shows what a model would read and the transcript leaves out.
func (h *human) showBriefing(b briefing) {
	items := b.bundle.GetTrustedTelemetry()
	for ; h.itemsShown < len(items); h.itemsShown++ {
		item, _ := safetext.JSON(items[h.itemsShown]) // it was read from JSON
		h.printLine("EVIDENCE: %s", item)
	}
	if b.next != nil {
		h.printLine("Next in the plan: %s %s", b.next.Action, b.next.Target)
	}
}

// askAction returns nil only if the input ends.
func (h *human) askAction(ctx context.Context, menu []*pb.Action) *pb.Action {
	for i, a := range menu {
		h.printLine("%d) %s: %s", i+1, a.Name, a.Description)
	}
	for !h.inputEnded {
		choice := h.ask(ctx, fmt.Sprintf("Your step (1-%d, or its name)", len(menu)))
		for i, a := range menu {
			if choice == a.Name || choice == strconv.Itoa(i+1) {
				return a
			}
		}
	}
	return nil
}

// askArguments asks for each parameter. One that is left blank is left out, and it
// is the server that says whether that will do.
func (h *human) askArguments(ctx context.Context, schema *structpb.Struct) *structpb.Struct {
	properties := schema.GetFields()["properties"].GetStructValue().GetFields()
	given := map[string]*structpb.Value{}
	for _, name := range parameterNames(schema) {
		property := properties[name].GetStructValue().AsMap()
		question := name
		if choices := property["enum"]; choices != nil {
			question = fmt.Sprint(name, " ", choices)
		}
		typed := h.ask(ctx, question)
		if typed != "" {
			given[name] = parseValue(typed, property)
		}
	}
	return &structpb.Struct{Fields: given}
}

// parameterNames lists the required parameters, and then the others by name.
func parameterNames(schema *structpb.Struct) []string {
	var names []string
	for _, name := range schema.GetFields()["required"].GetListValue().GetValues() {
		names = append(names, name.GetStringValue())
	}
	properties := schema.GetFields()["properties"].GetStructValue().GetFields()
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// parseValue reads what was typed as JSON, unless it is none or a string is wanted.
func parseValue(typed string, property map[string]any) *structpb.Value {
	if property["type"] == "string" {
		return structpb.NewStringValue(typed)
	}
	value := new(structpb.Value)
	if err := json.Unmarshal([]byte(typed), value); err != nil {
		return structpb.NewStringValue(typed)
	}
	return value
}

func (h *human) askText(ctx context.Context) string {
	h.printLine("Write the text, and end it with a line that holds only a full stop.")
	var lines []string
	for {
		line := h.ask(ctx, "")
		if line == "." || h.inputEnded {
			return strings.Join(lines, "\n")
		}
		lines = append(lines, line)
	}
}

func (h *human) ask(ctx context.Context, question string) string {
	if h.inputEnded {
		return ""
	}
	_, _ = fmt.Fprint(h.out, safetext.Line(question), "> ")
	line, err := h.readLine(ctx)
	h.inputEnded = err != nil
	return strings.ToValidUTF8(strings.TrimSpace(line), "\ufffd")
}

func (h *human) printLine(format string, args ...any) {
	_, _ = fmt.Fprintln(h.out, safetext.Line(fmt.Sprintf(format, args...)))
}
