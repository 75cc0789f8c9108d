package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/guard/internal/toolserver"
	pb "example.com/interlock/proto/interlock/v1"
)

// settle makes one survey of a burst of changes. No call goes ahead without it.
const settle = 100 * time.Millisecond

// A shelf is the session with the tool server, and which of its tools may be called.
type shelf struct {
	stale atomic.Bool // whether the server's list may have changed

	mu       sync.Mutex
	session  *toolserver.Session
	closed   bool
	listed   map[string]*pb.Action // what the agent sees
	withheld []string              // for good, having once differed from their pins
}

// upstream returns a live session in which a tool may be called, or with no name,
// any live session. It starts the server again if it has ended.
func (g *gateway) upstream(ctx context.Context, tool string) (_ *toolserver.Session, err error) {
	s := &g.shelf
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errors.New("the connection has ended")
	}
	if s.session == nil || s.session.Ended() {
		if s.session != nil {
			s.session.Close()
			g.log("the session with the tool server has ended, so a new one is opened")
		}
		if s.session, err = g.Tools.Connect(ctx, g.clientOptions()); err != nil {
			return nil, err
		}
		s.stale.Store(true)
	}
	if s.stale.Swap(false) {
		if err := g.survey(ctx); err != nil {
			s.stale.Store(true)
			return nil, err
		}
	}
	switch {
	case slices.Contains(s.withheld, tool):
		return nil, fmt.Errorf("%s is not the tool that the pack pins, so it was not called", tool)
	case tool != "" && s.listed[tool] == nil:
		return nil, fmt.Errorf("the tool server does not offer %s, so it was not called", tool)
	}
	return s.session, nil
}

func (g *gateway) clientOptions() mcp.ClientOptions {
	o := mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {
		if !g.shelf.stale.Swap(true) {
			time.AfterFunc(settle, func() { g.review(g.life) })
		}
	}}
	g.answerServer(&o)
	return o
}

// review reads the server's list afresh. If it cannot, the next call says why.
func (g *gateway) review(ctx context.Context) {
	g.shelf.stale.Store(true)
	if _, err := g.upstream(ctx, ""); err != nil && ctx.Err() == nil {
		g.log("%v", err)
	}
}

// survey lists for the agent each tool that the pack declares and the server
// offers unchanged. Nothing of the server's own wording goes with it.
func (g *gateway) survey(ctx context.Context) error {
	s := &g.shelf
	tools, err := s.session.Tools(ctx)
	if err != nil {
		return err
	}
	listed := map[string]*pb.Action{}
	for _, tool := range tools {
		a := g.action(tool.Name)
		if a == nil || IsMethod(a.Name) {
			continue
		}
		if listed[a.Name] = a; a.McpPin == "" {
			continue
		}
		if pin := toolserver.Pin(tool); pin != a.McpPin {
			g.withhold(ctx, a.Name, pin)
		}
	}
	for _, name := range s.withheld {
		delete(listed, name)
	}
	for name := range s.listed {
		if listed[name] == nil {
			g.agent.RemoveTools(name)
		}
	}
	for name, a := range listed {
		if s.listed[name] != a {
			g.agent.AddTool(describe(a), g.callTool)
		}
	}
	if len(listed) == 0 && s.listed == nil {
		g.log("warning: none of the server's %d tools can be used with pack %s; interlock pack init DIR --from-mcp drafts a pack for it", len(tools), g.Pack.Name)
	}
	s.listed = listed
	return nil
}

func describe(a *pb.Action) *mcp.Tool {
	schema := map[string]any{"type": "object", "properties": map[string]any{}, "additionalProperties": false}
	if a.Parameters != nil {
		schema = a.Parameters.AsMap()
	}
	return &mcp.Tool{Name: a.Name, Description: a.Description, InputSchema: schema}
}

// withhold takes a tool away, whether or not operators can be told just now.
func (g *gateway) withhold(ctx context.Context, name, pin string) {
	note := "its definition on the tool server is not the one that the pack pins; it is now " + pin
	if !slices.Contains(g.shelf.withheld, name) {
		g.shelf.withheld = append(g.shelf.withheld, name)
		g.log("%s is withheld: %s", name, note)
	}
	run, err := g.open(ctx)
	if err == nil {
		_, err = pb.NewPolicyServiceClient(g.Policy).WithdrawAction(ctx, &pb.WithdrawActionRequest{RunId: run.ID(), Action: name, Note: note})
	}
	if err != nil {
		g.log("operators could not be told that %s is withheld: %v", name, err)
	}
}

func (s *shelf) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.session != nil {
		s.session.Close()
	}
}
