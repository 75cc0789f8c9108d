package backing

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/safetext"
)

// A Lookup returns what a data file holds under a path of keys: each item of a
// list, or else the one value.
type Lookup struct {
	Data   map[string]any
	Path   []string          // templates
	Fields map[string]string // templates of fields to set in each record
}

// Call implements Backing.
func (l Lookup) Call(_ context.Context, values Values) (Result, error) {
	var node any = l.Data
	for _, step := range l.Path {
		children, _ := node.(map[string]any)
		key := values.Fill(step)
		child, found := children[key]
		if !found {
			choices := document.Choices("the data has", sortedKeys(children))
			return Result{}, fmt.Errorf("there is no %q; %s", safetext.Clip(key, 100), choices)
		}
		node = child
	}
	return Result{Records: l.recordsAt(node, values)}.limitedTo(maxRecords), nil
}

// All implements Backing.
func (l Lookup) All(context.Context) (Result, error) {
	return Result{Records: l.Records()}.limitedTo(maxAll), nil
}

// Records returns every record that the path leads to. A step that is a
// placeholder takes each key in turn.
func (l Lookup) Records() []any { return l.recordsBelow(l.Data, l.Path, Values{}) }

func (l Lookup) recordsBelow(node any, path []string, values Values) []any {
	if len(path) == 0 {
		return l.recordsAt(node, values)
	}
	children, _ := node.(map[string]any)
	names := Placeholders(path[0])
	var records []any
	for _, key := range sortedKeys(children) {
		if len(names) > 0 {
			values[names[0]] = key
		} else if key != path[0] {
			continue
		}
		records = append(records, l.recordsBelow(children[key], path[1:], values)...)
	}
	return records
}

func (l Lookup) recordsAt(node any, values Values) []any {
	items, isList := node.([]any)
	if !isList && node != nil {
		items = []any{node}
	}
	records := slices.Clone(items)
	for i, item := range items {
		if fields, ok := item.(map[string]any); ok {
			fields = maps.Clone(fields)
			for name, template := range l.Fields {
				fields[name] = values.Fill(template)
			}
			records[i] = fields
		}
	}
	return records
}

func sortedKeys(m map[string]any) []string { return slices.Sorted(maps.Keys(m)) }
