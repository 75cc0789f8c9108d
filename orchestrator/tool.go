package orchestrator

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/orchestrator/internal/backing"
	"example.com/interlock/orchestrator/internal/command"
	pb "example.com/interlock/proto/interlock/v1"
)

// A tool is what a scenario says backs an action.
type tool struct {
	Simulate string             `json:"simulate"`
	Announce string             `json:"announce"`
	Readings []*structpb.Struct `json:"readings"`

	Lookup  []string          `json:"lookup"`
	Fields  map[string]string `json:"fields"`
	Display bool              `json:"display"`

	Search struct {
		For   string   `json:"for"`
		In    []string `json:"in"`
		Files []string `json:"files"`
	} `json:"search"`

	Command  []string `json:"command"`
	Line     string   `json:"line"`
	Timeout  string   `json:"timeout"`
	MaxBytes int      `json:"max_bytes"`

	Publish *output `json:"publish"`
}

// tool returns the tool behind an action, which is empty if the scenario has none.
func (s *Scenario) tool(action string) *tool { return cmp.Or(s.spec.Tools[action], new(tool)) }

func (t *tool) command() command.Command {
	// The schema has the timeout's form, and none means the default.
	timeout, _ := time.ParseDuration(t.Timeout)
	return command.Command{Argv: t.Command, Timeout: timeout, MaxBytes: t.MaxBytes}
}

// templates returns the texts that a call's values are filled into, but for a command's.
func (t *tool) templates() []string {
	templates := append([]string{t.Simulate, t.Announce, t.Search.For}, t.Lookup...)
	return slices.AppendSeq(templates, maps.Values(t.Fields))
}

func (t *tool) linePattern() string { return cmp.Or(t.Line, `(?P<text>.+)`) }

func (t *tool) searches() bool { return t.Search.For != "" }

// simulate returns what stands in for executing a proposal.
func (s *Scenario) simulate(p *pb.Proposal) string {
	template := cmp.Or(s.tool(p.Action).Simulate, p.Action+" {target}")
	text := backing.ValuesOf(nil, p).Fill(template)
	return strings.TrimSpace("SIMULATED: " + text)
}

func isAnswer(a *pb.Action) bool { return a.GetKind() == pb.ActionKind_ACTION_KIND_ANSWER }
