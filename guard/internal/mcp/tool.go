package mcp

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

// callTool answers every failure as the tool's error, which the model gets to read.
func (g *gateway) callTool(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	name, arguments, p := req.Params.Name, req.Params.Arguments, progressOf(req)
	if IsMethod(name) { // or the pack's leave for a method would be spent on a tool
		return failed(fmt.Errorf("%s is not a tool", name)), nil
	}
	if string(arguments) == "null" {
		arguments = nil
	}
	result, err := guard(ctx, g, request[mcp.CallToolResult]{name, arguments, p,
		func(ctx context.Context, allowed *pb.Proposal) (reply[mcp.CallToolResult], error) {
			return g.forwardTool(ctx, allowed, p)
		}})
	if err != nil {
		return failed(err), nil
	}
	return &result, nil
}

func failed(err error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: err.Error()}}}
}

// forwardTool sends the arguments as Interlock read them, and nothing else of the
// agent's request.
func (g *gateway) forwardTool(ctx context.Context, allowed *pb.Proposal, p *progress) (none reply[mcp.CallToolResult], _ error) {
	session, err := g.upstream(ctx, allowed.Action)
	if err != nil {
		return none, err
	}
	sent, err := session.CallTool(ctx, allowed.Action, allowed.Arguments.AsMap(), func(done, total float64) { p.relay(ctx, done, total) })
	if err != nil {
		return none, err
	}
	action := g.action(allowed.Action)
	parcel := newParcel(action)
	result := mcp.CallToolResult{IsError: sent.IsError, Content: []mcp.Content{}}
	for _, block := range sent.Content {
		if block = parcel.content(block); block != nil {
			result.Content = append(result.Content, block)
		}
	}
	parcel.structure(sent.StructuredContent)
	if action.ResultSource != "" && !sent.IsError {
		return asEvidence(parcel), nil
	}
	r := wrap(parcel, func(note string) mcp.CallToolResult {
		result.StructuredContent, result.Content = parcel.structured, noted(result.Content, note)
		return result
	})
	r.record.Failed = sent.IsError
	return r, nil
}

// asEvidence records a result as events: its structured part, or else its texts.
// The agent gets those that were admitted, with only the fields that are declared.
func asEvidence(p *parcel) reply[mcp.CallToolResult] {
	record := interlock.Noted{Result: p.structured, Note: p.note()}
	if object, _ := p.structured.(map[string]any); len(object) == 1 {
		for _, value := range object {
			if list, ok := value.([]any); ok { // MCP has long made servers wrap a list
				record.Result = list
			}
		}
	}
	if record.Result == nil && p.texts != nil {
		record.Result = p.texts
	}
	return reply[mcp.CallToolResult]{record, func(view *pb.RecordOutcomeResponse) (mcp.CallToolResult, error) {
		events := map[string]any{"events": view.Result.GetListValue().AsSlice()}
		text, err := json.Marshal(events)
		content := noted([]mcp.Content{&mcp.TextContent{Text: string(text)}}, view.Note)
		for _, w := range view.Withholdings[:min(len(view.Withholdings), maxNotes)] {
			content = noted(content, fmt.Sprintf("item %d of the result: %s", w.Index+1, w.Reason.GetMessage()))
		}
		return mcp.CallToolResult{Content: content, StructuredContent: events}, err
	}}
}

func noted(content []mcp.Content, note string) []mcp.Content {
	if note == "" {
		return content
	}
	return append(content, &mcp.TextContent{Text: remark(note)})
}

// remark sets the gateway's own words apart from the server's.
func remark(note string) string { return "[Interlock: " + note + "]" }
