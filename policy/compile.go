package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"time"

	"example.com/interlock/internal/argschema"
	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/screen"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/schemas"
)

var policyFormat = document.NewFormat(schemas.Policy)

// Compile compiles the policy in folder, which messages call dir. The error
// lists every fault, each with its file, line, column and a hint.
func Compile(dir string, folder fs.FS) (*Pack, error) {
	return compile(document.NewFolder(dir, folder))
}

func compile(files *document.Folder) (*Pack, error) {
	root, err := files.Find("policy")
	if err != nil {
		return nil, err
	}
	if err := files.Include(root, "runbooks"); err != nil {
		return nil, err
	}
	spec := defaults()
	c := compiler{root: root, errs: policyFormat.Decode(root, &spec), conditions: map[conditionKey]*condition.Condition{}}
	c.schemas.Unlimited = files.Unlimited
	for _, text := range files.Texts() {
		c.schemas.Written += len(text)
	}
	c.pack = &Pack{
		info:   &pb.Pack{Name: spec.Name, Description: spec.Description, McpNeedsFolder: spec.MCP.NeedsFolder},
		files:  files.Texts(),
		limits: spec.Limits,
	}
	c.sources(spec.Sources)
	c.pack.report.reportSpec = spec.Report
	c.actions(spec.Actions)
	c.report()
	c.grading(files)
	c.plan(spec.Plan)
	c.pack.required = c.steps(spec.RequiredSteps, root.Get("required_steps"))
	c.runbooks(spec.Runbooks)
	c.fallback(spec.Fallback)
	c.oneCallRuns()
	c.proposals(spec.Proposals)
	c.pack.lifetime = c.duration("approval_lifetime", spec.Limits.ApprovalLifetime)
	c.pack.idle = c.duration("idle", spec.Limits.Idle)
	c.screen(spec.Screen)
	c.tiles(spec.Tiles)
	if err := c.errs.Err(); err != nil {
		return nil, err
	}
	c.pack.info.Revision = revision(c.pack.files)
	return c.pack, nil
}

// CompileFiles compiles a policy from what [Pack.Files] returned.
func CompileFiles(files map[string]string) (*Pack, error) {
	return Compile("", document.Memory(files))
}

// CompileRevision is CompileFiles for stored text, which must be that of a revision.
func CompileRevision(want string, files map[string]string) (*Pack, error) {
	if files == nil {
		return nil, errors.New("its text was removed")
	}
	if revision(files) != want {
		return nil, errors.New("its text was changed")
	}
	// Its runs must open, whatever limits a later release has put on new packs.
	folder := document.NewFolder("", document.Memory(files))
	folder.Unlimited = true
	pack, err := compile(folder)
	if err != nil {
		return nil, fmt.Errorf("this release cannot compile it: %w", err)
	}
	return pack, nil
}

// A compiler builds a pack, and goes on after a fault to find the others.
type compiler struct {
	root *document.Node
	pack *Pack
	errs document.Errors

	schemas    argschema.Compiler
	conditions map[conditionKey]*condition.Condition
}

func (c *compiler) warn(at document.Position, message, hint string) {
	c.pack.warnings = append(c.pack.warnings, document.Error{Position: at, Message: "warning: " + message, Hint: hint}.Error())
}

// name checks the name of something that the pack declares.
func (c *compiler) name(what, name string, at document.Position) {
	if !plainID(name) {
		c.errs.Add(at, fmt.Sprintf("%q cannot name %s", name, what), "use "+plainIDRule)
	}
}

// distinctID checks the id of the next item in a list of things with ids.
func (c *compiler) distinctID(what string, id *document.Node, seen map[string]bool) {
	name, ok := id.Value.(string)
	if !ok {
		return // the schema has reported it
	}
	c.name("a "+what, name, id.At)
	if seen[name] {
		c.errs.Add(id.At, what+" "+name+" is declared twice", "give each "+what+" an id of its own")
	}
	seen[name] = true
}

func (c *compiler) duration(limit, text string) time.Duration {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		c.errs.Add(c.root.Get("limits", limit).At, fmt.Sprintf("%q is not a positive duration", text), "write one such as 90s, 15m or 2h")
	}
	return d
}

func (c *compiler) screen(spec screenSpec) {
	var patterns []*regexp.Regexp
	for i, text := range spec.Patterns {
		if pattern := c.pattern(text, c.root.Get("screen", "patterns", i).At); pattern != nil {
			patterns = append(patterns, pattern)
		}
	}
	if spec.Enabled {
		c.pack.screen = screen.New(patterns...)
	}
}

// pattern compiles a regular expression, or returns nil after reporting why not.
func (c *compiler) pattern(text string, at document.Position) *regexp.Regexp {
	switch pattern, err := regexp.Compile(text); {
	case err != nil:
		c.errs.Add(at, err.Error(), "patterns are in RE2 syntax, which has no look-around or back-references")
	case pattern.MatchString(""):
		c.errs.Add(at, "this pattern matches empty text", "make it require at least one character")
	default:
		return pattern
	}
	return nil
}
