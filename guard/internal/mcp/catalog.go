package mcp

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/guard/internal/toolserver"
	"example.com/interlock/internal/actions"
)

// refreshDelay makes one refresh of a burst of changes. A call does not wait it out: it
// refreshes the catalog itself.
const refreshDelay = 100 * time.Millisecond

// A toolCatalog is the session with the tool server, and which of its tools may be called.
type toolCatalog struct {
	stale atomic.Bool // whether the server's list may have changed

	mu       sync.Mutex
	session  *toolserver.Session
	closed   bool
	listed   map[string]*mcp.Tool // what the agent sees
	withheld []string             // for good, having once differed from their pins
}

func (c *toolCatalog) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	if c.session != nil {
		c.session.Close()
	}
}

// session returns a live session with the tool server.
func (g *gateway) session(ctx context.Context) (*toolserver.Session, error) {
	return g.sessionFor(ctx, "")
}

// sessionFor returns a live session in which a tool may be called, or with no name,
// any live session.
func (g *gateway) sessionFor(ctx context.Context, tool string) (*toolserver.Session, error) {
	c := &g.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errors.New("the connection has ended")
	}
	if err := g.ensureConnected(ctx); err != nil {
		return nil, err
	}
	wasStale := c.stale.Swap(false)
	if wasStale {
		if err := g.updateCatalog(ctx); err != nil {
			c.stale.Store(true)
			return nil, err
		}
	}
	switch {
	case slices.Contains(c.withheld, tool):
		return nil, fmt.Errorf("%s is not the tool that the pack pins, so it was not called", tool)
	case tool != "" && c.listed[tool] == nil:
		return nil, fmt.Errorf("the tool server does not offer %s, so it was not called", tool)
	}
	return c.session, nil
}

// ensureConnected opens a session if there is none, or the last has ended. The caller
// holds the catalog's lock.
func (g *gateway) ensureConnected(ctx context.Context) error {
	c := &g.catalog
	if c.session != nil {
		if !c.session.Ended() {
			return nil
		}
		c.session.Close()
		c.session = nil
		g.log("the session with the tool server has ended, so a new one is opened")
	}
	options := mcp.ClientOptions{ToolListChangedHandler: g.onToolListChanged}
	g.allowQuestions(&options)
	session, err := g.Tools.Connect(ctx, options)
	if err != nil {
		return err
	}
	c.session = session
	c.stale.Store(true)
	return nil
}

func (g *gateway) onToolListChanged(context.Context, *mcp.ToolListChangedRequest) {
	wasStale := g.catalog.stale.Swap(true)
	if !wasStale {
		time.AfterFunc(refreshDelay, func() { g.refreshCatalog(g.life) })
	}
}

// refreshCatalog reads the server's list afresh. If it cannot, the next call says why.
func (g *gateway) refreshCatalog(ctx context.Context) {
	g.catalog.stale.Store(true)
	if _, err := g.session(ctx); err != nil && ctx.Err() == nil {
		g.log("%v", err)
	}
}

// updateCatalog lists for the agent each tool that the pack declares and the server
// offers unchanged. The caller holds the catalog's lock.
func (g *gateway) updateCatalog(ctx context.Context) error {
	c := &g.catalog
	offered, err := c.session.Tools(ctx)
	if err != nil {
		return err
	}
	usable := g.usableTools(ctx, offered)
	for name := range c.listed {
		if usable[name] == nil {
			g.agent.RemoveTools(name)
		}
	}
	for name, definition := range usable {
		if !reflect.DeepEqual(c.listed[name], definition) {
			g.agent.AddTool(definition, g.callTool)
		}
	}
	if len(usable) == 0 && c.listed == nil {
		g.log("warning: none of the server's %d tools can be used with pack %s; "+
			"interlock pack init DIR --from-mcp drafts a pack for it", len(offered), g.Pack.Name)
	}
	c.listed = usable
	return nil
}

// usableTools returns, by name, the definitions of the offered tools that the pack has
// an action for. It withholds those that differ from their pins.
func (g *gateway) usableTools(ctx context.Context, offered []*mcp.Tool) map[string]*mcp.Tool {
	usable := map[string]*mcp.Tool{}
	pack := g.pack.Load()
	for _, tool := range offered {
		action := actions.Named(pack, tool.Name)
		if action == nil || IsMethod(action.Name) {
			continue
		}
		definition := define(pack, action, tool)
		if definition == nil {
			g.log("%s is not offered, because its name reads like an instruction or is redacted", tool.Name)
			continue
		}
		usable[action.Name] = definition
		if action.McpPin == "" {
			continue
		}
		if pin := toolserver.Pin(tool); pin != action.McpPin {
			g.withhold(ctx, action.Name, pin)
		}
	}
	for _, name := range g.catalog.withheld {
		delete(usable, name)
	}
	return usable
}

// withhold takes a tool away, whether or not operators can be told just now.
func (g *gateway) withhold(ctx context.Context, name, pin string) {
	note := "its definition on the tool server is not the one that the pack pins; it is now " + pin
	if !slices.Contains(g.catalog.withheld, name) {
		g.catalog.withheld = append(g.catalog.withheld, name)
		g.log("%s is withheld: %s", name, note)
	}
	if err := g.withdrawAction(ctx, name, note); err != nil {
		g.log("operators could not be told that %s is withheld: %v", name, err)
	}
}
