package orchestrator

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/transcript"
	"example.com/interlock/orchestrator/internal/backing"
	"example.com/interlock/orchestrator/internal/logs"
	pb "example.com/interlock/proto/interlock/v1"
)

// A toolbox is the backings of one run, and what they lack.
type toolbox struct {
	print       *transcript.Printer
	backings    map[string]backing.Backing // by action
	simulated   []string                   // actions that answer from the data file
	unavailable []string                   // actions with no data behind them
	problems    []logs.Problem
}

// openTools puts what the scenario has now behind each action.
func (s *Scenario) openTools(pack *pb.Pack, printer *transcript.Printer) (*toolbox, error) {
	box := &toolbox{print: printer, backings: map[string]backing.Backing{}}
	for _, a := range s.WithTools(pack).Actions {
		t := s.tool(a.Name)
		switch {
		case t.Command != nil:
			box.backings[a.Name] = backing.Command{
				Command: t.command(),
				Line:    regexp.MustCompile(t.linePattern()), // checked on loading
			}
		case t.searches() && (s.logs != nil || t.Search.Files != nil):
			set, err := s.logsOf(t)
			if err != nil {
				return nil, err
			}
			box.addLogSearch(a.Name, set, t.Search.For)
		case t.searches():
			records := backing.Lookup{Data: s.data, Path: t.Search.In}.Records()
			search := backing.Search{Records: records, Keyword: t.Search.For}
			hasData := t.Search.In != nil && len(records) > 0
			box.addSimulated(a.Name, search, hasData)
		case t.Lookup != nil:
			lookup := backing.Lookup{Data: s.data, Path: t.Lookup, Fields: t.Fields}
			hasData := len(lookup.Records()) > 0
			box.addSimulated(a.Name, lookup, hasData)
		}
	}
	return box, nil
}

// logsOf returns the user's logs, or else those that the tool names.
func (s *Scenario) logsOf(t *tool) (*logs.Set, error) {
	if s.logs != nil {
		return s.logs, nil
	}
	paths := slices.Clone(t.Search.Files)
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			paths[i] = filepath.Join(s.dir, path)
		}
	}
	return logs.Open(paths...)
}

func (box *toolbox) addLogSearch(action string, set *logs.Set, keyword string) {
	for _, problem := range set.Problems() {
		box.reportProblem(problem)
	}
	box.backings[action] = backing.Files{Logs: set, Keyword: keyword, OnProblem: box.reportProblem}
}

// addSimulated backs an action with the data file, or marks it as unavailable.
func (box *toolbox) addSimulated(action string, b backing.Backing, hasData bool) {
	if !hasData {
		box.unavailable = append(box.unavailable, action)
		return
	}
	box.backings[action] = b
	box.simulated = append(box.simulated, action)
}

// reportProblem names a file that could not be read, once.
func (box *toolbox) reportProblem(p logs.Problem) {
	if !slices.Contains(box.problems, p) {
		box.problems = append(box.problems, p)
		box.print.Line("NOT SEARCHED IN FULL: %s", p)
	}
}

// toolItems returns all that the chosen tools could return, as items of evidence.
func (o *Orchestrator) toolItems(
	ctx context.Context, tools *toolbox, chosen func(*tool) bool,
) ([]*structpb.Struct, error) {
	var items []*structpb.Struct
	for _, a := range o.Scenario.WithTools(o.Pack).Actions {
		b := tools.backings[a.Name]
		if b == nil || !chosen(o.Scenario.tool(a.Name)) {
			continue
		}
		all, err := b.All(ctx)
		if err != nil {
			return nil, err
		}
		if all.Notes != nil {
			tools.print.Line("NOTE: %s: %s", a.Name, all.Note())
		}
		for _, record := range all.Records {
			item, err := newItem(record, a.ResultSource)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
	}
	return items, nil
}

// newItem turns a tool's record into an item of evidence from source.
func newItem(record any, source string) (*structpb.Struct, error) {
	fields, ok := record.(map[string]any)
	if !ok {
		fields = map[string]any{"value": record}
	}
	item, err := structpb.NewStruct(fields)
	if err != nil {
		return nil, err
	}
	item.Fields["source"] = structpb.NewStringValue(source)
	return item, nil
}
