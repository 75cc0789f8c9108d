package orchestrator

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"example.com/interlock/internal/actions"
	"example.com/interlock/internal/document"
	"example.com/interlock/orchestrator/internal/backing"
	pb "example.com/interlock/proto/interlock/v1"
)

// A checker loads the files that a scenario names, and finds the faults that its
// schema cannot express.
type checker struct {
	*Scenario
	pack *pb.Pack
	root *document.Node
	errs document.Errors
}

func (c *checker) loadIncident(folder *document.Folder) {
	name := c.spec.Incident
	if name == "" {
		return
	}
	text, err := folder.Text(name)
	if err != nil {
		c.addFileError("incident", err)
		return
	}
	c.incident, err = document.Incident(folder.Path(name), text)
	if err != nil {
		c.addFileError("incident", err)
	}
}

func (c *checker) loadData(folder *document.Folder) {
	c.dataFile = c.spec.Data
	if c.dataFile == "" {
		return
	}
	root, err := folder.Parse(c.dataFile)
	if err != nil {
		c.addFileError("data", err)
		return
	}
	c.data, _ = root.Value.(map[string]any)
	if c.data == nil {
		c.errs.Add(root.At, "a data file must hold a mapping", "put each list under a key")
	}
}

// addFileError reports what is wrong with the file that the scenario names under key.
func (c *checker) addFileError(key string, err error) {
	if faults, ok := errors.AsType[document.Errors](err); ok {
		c.errs = append(c.errs, faults...)
		return
	}
	c.errs.Add(c.root.Get(key).At, err.Error(), "name a JSON file inside the pack's folder")
}

func (c *checker) checkTools() {
	var declared []string
	for _, a := range slices.Concat(c.pack.GetActions(), c.pack.GetActionPatterns()) {
		declared = append(declared, a.Name)
	}
	pack := c.WithTools(c.pack)
	for name, t := range c.spec.Tools {
		node := c.root.Get("tools", name)
		action := actions.Named(pack, name)
		switch {
		case action == nil:
			hint := document.Choices("the pack declares", declared)
			c.errs.Add(node.Key, fmt.Sprintf("unknown action %q", name), hint)
		case t != nil:
			c.checkTool(t, action, node)
		}
	}
}

func (c *checker) checkTool(t *tool, action *pb.Action, node *document.Node) {
	valueNames := slices.Sorted(slices.Values(backing.Names(action)))
	c.checkOneBacking(action.Name, node)
	c.checkPlaceholders(t, action.Name, valueNames, node)
	c.checkDataPath(t.Lookup, node.Get("lookup"))
	c.checkDataPath(t.Search.In, node.Get("search"))
	if t.Publish != nil && !isAnswer(action) {
		c.errs.Add(node.Get("publish").Key,
			action.Name+" has no text to publish",
			"publish backs an action with kind: answer")
	}
	if t.Command != nil {
		c.checkCommand(t, valueNames, node)
	}
}

func (c *checker) checkOneBacking(action string, node *document.Node) {
	backings := 0
	for _, key := range []string{"simulate", "lookup", "search", "command", "publish"} {
		if node.Get(key).Value != nil {
			backings++
		}
	}
	if backings != 1 {
		c.errs.Add(node.Key,
			fmt.Sprintf("tool %s is backed in %d ways", action, backings),
			"give it one of simulate, lookup, search, command and publish")
	}
}

func (c *checker) checkPlaceholders(t *tool, action string, names []string, node *document.Node) {
	for _, template := range t.templates() {
		for _, name := range backing.Placeholders(template) {
			if !slices.Contains(names, name) {
				c.errs.Add(node.Key,
					fmt.Sprintf("tool %s has no value for {%s}", action, name),
					document.Choices("it has", names))
			}
		}
	}
}

// checkDataPath checks that a path starts at a key of the data file.
func (c *checker) checkDataPath(path []string, node *document.Node) {
	if len(path) == 0 {
		return
	}
	key := path[0]
	// A data file that could not be read has been reported already.
	lacksKey := c.data != nil && c.data[key] == nil && backing.Placeholders(key) == nil
	if c.spec.Data == "" || lacksKey {
		c.errs.Add(node.At,
			fmt.Sprintf("the scenario's data file has no %q", key),
			"name the file under data, and start the path with one of its keys")
	}
}

func (c *checker) checkCommand(t *tool, valueNames []string, node *document.Node) {
	if err := t.command().Check(valueNames); err != nil {
		c.errs.Add(node.Get("command").At, err.Error(), "")
	}
	line, err := regexp.Compile(t.linePattern())
	if err != nil || !hasNamedGroup(line) {
		c.errs.Add(node.Get("line").At,
			"this is not a regular expression with a named group",
			`name each field, as in '^(?P<id>\S+) (?P<text>.*)'`)
	}
}

func hasNamedGroup(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(pattern.SubexpNames(), func(name string) bool { return name != "" })
}

func (c *checker) checkCompare() {
	for i, name := range c.spec.Compare {
		if c.Script(name) == nil {
			c.errs.Add(c.root.Get("compare", i).At,
				fmt.Sprintf("unknown script %q", name),
				document.Choices("the scripts are", c.ScriptNames()))
		}
	}
}

// loadTerms reads the terms for grading: a list, or the key of one in the data file.
func (c *checker) loadTerms() {
	terms := c.spec.Grade.Terms
	if terms == nil {
		return
	}
	if key, ok := terms.(string); ok {
		terms = c.data[key]
	}
	list, _ := terms.([]any)
	c.terms = texts(list)
	if len(list) == 0 {
		c.errs.Add(c.root.Get("grade", "terms").At,
			"this gives no terms",
			"write a list, or the key of a list in the data file")
	}
}
