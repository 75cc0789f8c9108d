// Package reply reads a model's text, or its tool call, as a proposal. It refuses
// whatever could be read in two ways, and judges nothing that it can read.
package reply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// keyKinds is the JSON type of each key that a reply may have, in any dialect.
var keyKinds = map[string]string{
	"action":       jsonval.String,
	"target":       jsonval.String,
	"arguments":    jsonval.Object,
	"rationale":    jsonval.String,
	"evidence_ids": jsonval.Array,
	"runbook_id":   jsonval.String,
	"finished":     jsonval.Boolean,
	"thought":      jsonval.String,
	"params":       jsonval.Object,
	"answer":       jsonval.String,
}

// A Parser reads the replies of one pack.
type Parser struct {
	Dialect pb.Dialect
	// Schema is the JSON Schema of a reply, or nil if a reply is plain text.
	Schema *structpb.Struct

	allowed, required []string // keys
	hint              string   // for a reply that cannot be read
	answerAction      string
}

// Compile returns the parser for a pack with these actions.
func Compile(c *compile.Context, actions []*pb.Action) *Parser {
	spec := c.Policy.Proposals
	name := "DIALECT_" + strings.ToUpper(cmp.Or(spec.Dialect, "proposal"))
	p := &Parser{Dialect: pb.Dialect(pb.Dialect_value[name])}
	p.chooseKeys(spec.ReplyKeys)
	if p.Dialect != pb.Dialect_DIALECT_TOOL_CALLS {
		p.Schema = p.schema(actions)
	}
	for _, a := range actions {
		if a.Kind == pb.ActionKind_ACTION_KIND_ANSWER {
			p.answerAction = a.Name
		}
	}
	switch {
	case p.Dialect == pb.Dialect_DIALECT_REACT, p.Dialect == pb.Dialect_DIALECT_TOOL_CALLS:
		p.checkAnsweringDialect(c)
	case spec.ReplyKeys != nil:
		checkKeysSuffice(c, actions)
	}
	return p
}

func (p *Parser) chooseKeys(declared []string) {
	const oneObject = "reply with one JSON object and nothing else"
	if p.Dialect == pb.Dialect_DIALECT_REACT {
		p.allowed = []string{"thought", "action", "params", "answer"}
		p.required = []string{"thought"}
		p.hint = oneObject + `: {"thought", "action", "params"} or {"thought", "answer"}`
		return
	}
	p.allowed, p.required = declared, declared
	if declared == nil {
		p.allowed = []string{
			"action", "target", "arguments", "rationale", "evidence_ids", "runbook_id", "finished",
		}
		p.required = []string{"action"}
	}
	p.hint = oneObject + ", with the keys " + strings.Join(p.allowed, ", ")
}

func (p *Parser) schema(actions []*pb.Action) *structpb.Struct {
	var names []any
	for _, a := range actions {
		names = append(names, a.Name)
	}
	properties := map[string]any{}
	for _, key := range p.allowed {
		property := map[string]any{"type": keyKinds[key]}
		switch key {
		case "action":
			if !slices.ContainsFunc(actions, isPattern) {
				property["enum"] = names
			}
		case "evidence_ids":
			property["items"] = map[string]any{"type": "string"}
		}
		properties[key] = property
	}
	schema, _ := structpb.NewStruct(map[string]any{ // only strings, lists and maps, so it converts
		"type":                 "object",
		"properties":           properties,
		"required":             jsonval.List(p.required),
		"additionalProperties": false,
	})
	return schema
}

func isPattern(a *pb.Action) bool { return packspec.IsPattern(a.Name) }

func needsTarget(c *compile.Context) bool {
	return c.Policy.Proposals.TargetIsModule() || c.Policy.Plan != nil
}

// checkAnsweringDialect checks a pack whose models end with an answer.
func (p *Parser) checkAnsweringDialect(c *compile.Context) {
	spec := c.Policy.Proposals
	if p.answerAction == "" {
		c.Fault(spec.At("dialect"),
			"in this dialect a model ends with an answer, and no action takes one",
			"declare an action with kind: answer")
	}
	if spec.ReplyKeys != nil || needsTarget(c) {
		c.Fault(spec.At("dialect"),
			"this dialect has keys of its own, and none for a target",
			"use dialect: proposal with reply_keys, target: module or a plan")
	}
}

// checkKeysSuffice refuses keys that cannot carry what the pack asks for, since such a
// reply would always be denied.
func checkKeysSuffice(c *compile.Context, actions []*pb.Action) {
	spec := c.Policy.Proposals
	hasParameters := slices.ContainsFunc(actions, func(a *pb.Action) bool { return a.Parameters != nil })
	needsRunbook := slices.ContainsFunc(actions, (*pb.Action).GetNeedsRunbook)
	needed := map[string]bool{
		"action":       true,
		"target":       needsTarget(c),
		"rationale":    spec.NeedRationale(),
		"arguments":    hasParameters,
		"runbook_id":   needsRunbook,
		"evidence_ids": needsRunbook,
	}
	for key, isNeeded := range needed {
		if isNeeded && !slices.Contains(spec.ReplyKeys, key) {
			c.Fault(spec.At("reply_keys"),
				fmt.Sprintf("reply_keys lacks %q, which this pack's proposals need", key),
				"add it to the list")
		}
	}
}
