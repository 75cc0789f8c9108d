// Package compile is what the parts of a pack share while they are compiled: the
// policy as it is written, the faults and warnings so far, and the compiler of
// conditions. Each part goes on after a fault, so that an author gets them all at once.
package compile

import (
	"fmt"
	"regexp"

	"example.com/interlock/internal/argschema"
	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
)

// A Context is the compilation of one pack.
type Context struct {
	Policy *packspec.Policy
	// Folder has the other files that a policy may name.
	Folder *document.Folder
	// Schemas compiles the actions' parameters, within one limit for them all.
	Schemas argschema.Compiler
	// Readable is what conditions may read of evidence. Compiling the sources sets it.
	Readable condition.Fields
	// World is what else rules may read. Compiling the principal and the data sets it.
	World condition.WorldTypes

	faults     document.Errors
	malformed  map[document.Position]bool // where the file departs from the format
	conditions map[conditionKey]*condition.Condition
	reported   map[document.Error]bool // the faults in conditions
	lets       *condition.Lets
}

// Open reads the policy in a folder. The error means that there is none to compile.
func Open(folder *document.Folder) (*Context, error) {
	policy, faults, err := packspec.Load(folder)
	if err != nil {
		return nil, err
	}
	c := &Context{
		Policy:     policy,
		Folder:     folder,
		faults:     faults,
		malformed:  map[document.Position]bool{},
		conditions: map[conditionKey]*condition.Condition{},
		reported:   map[document.Error]bool{},
		lets:       condition.NewLets(policy.Let),
	}
	for _, fault := range faults {
		c.malformed[fault.Position] = true
	}
	c.Schemas.Unlimited = folder.Unlimited
	for _, text := range folder.Texts() {
		c.Schemas.Written += len(text)
	}
	return c, nil
}

// Fault reports what keeps the pack from compiling. A malformed value has been reported
// already, and was read as empty, so whatever else is said of it would mislead.
func (c *Context) Fault(at document.Position, message, hint string) {
	if !c.malformed[at] {
		c.faults.Add(at, message, hint)
	}
}

// Warn reports what is legal, but probably not meant.
func (c *Context) Warn(at document.Position, message, hint string) {
	c.Folder.Warn(at, message, hint)
}

// WarnOfUnused is Warn of a declaration that nothing uses. It is silent about one of a base,
// whose user the pack may have switched off, and which its author cannot remove.
func (c *Context) WarnOfUnused(at document.Position, message, hint string) {
	if at.File == c.Policy.At("name").File {
		c.Warn(at, message, hint)
	}
}

// Err returns all the faults in file order, or nil.
func (c *Context) Err() error { return c.faults.Err() }

// CheckName checks the name of something that the pack declares, such as "an action".
func (c *Context) CheckName(what, name string, at document.Position) {
	if !packspec.IsID(name) {
		c.Fault(at, fmt.Sprintf("%q cannot name %s", name, what), "use "+packspec.IDRule)
	}
}

// CheckID checks the id of the next in a list of parts, such as "rule", and adds it to seen.
func (c *Context) CheckID(what string, part packspec.Written, seen map[string]bool) {
	id, ok := part.Node("id").Value.(string)
	if !ok {
		return // the schema has reported it
	}
	c.CheckName("a "+what, id, part.At("id"))
	if seen[id] {
		c.Fault(part.At("id"), what+" "+id+" is declared twice", "give each "+what+" an id of its own")
	}
	seen[id] = true
}

// Action returns the named action, or nil after reporting that there is none.
func (c *Context) Action(name string, at document.Position) *packspec.Action {
	if packspec.IsPattern(name) {
		c.Fault(at, fmt.Sprintf("%q is a pattern, and an action's own name is needed here", name),
			"declare the action by its name under actions")
		return nil
	}
	action := c.Policy.Actions[name]
	if action == nil {
		c.Fault(at, fmt.Sprintf("unknown action %q", name),
			document.Choices("the pack declares", packspec.Names(c.Policy.Actions)))
	}
	return action
}

// Pattern compiles a regular expression, or returns nil after reporting why not.
func (c *Context) Pattern(text string, at document.Position) *regexp.Regexp {
	pattern, err := regexp.Compile(text)
	if err != nil {
		c.Fault(at, err.Error(), "patterns are in RE2 syntax, which has no look-around or back-references")
		return nil
	}
	if pattern.MatchString("") {
		c.Fault(at, "this pattern matches empty text", "make it require at least one character")
		return nil
	}
	return pattern
}
