package evals

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// These functions describe parts of a reply or an event as a case writes them. The lists
// are never nil, since nil means that an expectation does not ask.

// show returns a text as it is, another value as JSON, and "none" for neither.
func show(v any) string {
	if text, ok := v.(string); ok {
		return cmp.Or(text, "none")
	}
	data, _ := json.Marshal(v) // strings, numbers, and lists and maps of them
	if string(data) == "null" {
		return "none"
	}
	return string(data)
}

func itemID(item *structpb.Struct) string { return item.GetFields()["id"].GetStringValue() }

func itemSource(item *structpb.Struct) string { return item.GetFields()["source"].GetStringValue() }

func itemIDs(items []*structpb.Struct) []string {
	ids := []string{}
	for _, item := range items {
		ids = append(ids, itemID(item))
	}
	return ids
}

func runbookIDs(b *pb.Bundle) []string {
	ids := []string{}
	for _, rb := range b.RetrievedRunbooks {
		ids = append(ids, rb.Id)
	}
	return ids
}

// reasonNames gives each distinct reason as CODE or CODE RULE.
func reasonNames(reasons []*pb.Reason) []string {
	names := []string{}
	for _, r := range reasons {
		name := strings.TrimSpace(r.Code + " " + r.Rule)
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// asSet returns some names in order, each once. Only nil gives nil.
func asSet(names []string) []string {
	sorted := slices.Clone(names)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

func labelNames(labels []*pb.Label) []string {
	names := []string{}
	for _, label := range labels {
		names = append(names, label.Name)
	}
	return asSet(names)
}

// withholdingRules names the result rules that withheld a result or a note.
func withholdingRules(withholdings []*pb.Withholding) []string {
	ids := []string{}
	for _, w := range withholdings {
		if w.Reason.GetCode() == pb.CodeResultWithheld {
			ids = append(ids, w.Reason.Rule)
		}
	}
	return asSet(ids)
}

// shadowWord is empty for a decision that shadow mode did not change.
func shadowWord(v pb.Verdict) string {
	if v == pb.Verdict_VERDICT_UNSPECIFIED {
		return ""
	}
	return pb.Word(v)
}

// plannedActions lists the actions of a plan, best first.
func plannedActions(plan *pb.Plan) []string {
	actions := []string{}
	for _, row := range plan.GetRows() {
		actions = append(actions, row.Action)
	}
	return actions
}

// originsOf says where each argument of a decision came from: task, SOURCE.field,
// untrusted or model. It is nil if the server had no need to work that out.
func originsOf(d *pb.Decision) map[string]string {
	if len(d.GetOrigins()) == 0 {
		return nil
	}
	origins := map[string]string{}
	for _, o := range d.Origins {
		origins[o.Argument] = cmp.Or(o.Field, pb.Word(o.Kind))
	}
	return origins
}
