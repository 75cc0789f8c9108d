// Package redaction takes the kinds of value that a pack redacts out of text and JSON, and
// leaves a mark in the place of each. internal/redact finds them.
//
// Where values must still be told apart, as in arguments and in the fields that a source
// vouches for, a mark has a keyed digest of its value. No model is shown a digest.
package redaction

import (
	"fmt"
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/redact"
	"example.com/interlock/policy/internal/compile"
)

// Compile returns the finder of what a pack redacts, or nil if that is nothing. It tells c
// what conditions can ask of holds, which needs no redaction for a kind that is built in.
func Compile(c *compile.Context) *redact.Finder {
	c.World.Kinds = condition.Kinds{}
	for _, kind := range redact.BuiltIn() {
		c.World.Kinds[kind] = holds(kind, redact.New([]string{kind}))
	}
	if len(c.Policy.Redact) == 0 {
		return nil
	}
	var builtIn []string
	var own []redact.Pattern
	seen := map[string]bool{}
	for _, spec := range c.Policy.Redact {
		checkKind(c, spec, seen)
		if spec.Pattern == "" {
			builtIn = append(builtIn, spec.ID)
			continue
		}
		c.World.Kinds[spec.ID] = func(_, _ string) bool { return true } // if the pattern has a fault
		if re := c.Pattern(spec.Pattern, spec.At("pattern")); re != nil {
			pattern := redact.Pattern{Kind: spec.ID, Regexp: re}
			own = append(own, pattern)
			c.World.Kinds[spec.ID] = holds(spec.ID, redact.New(nil, pattern))
		}
	}
	return redact.New(builtIn, own...)
}

func checkKind(c *compile.Context, spec packspec.Redaction, seen map[string]bool) {
	at := spec.At("id")
	switch isBuiltIn := slices.Contains(redact.BuiltIn(), spec.ID); {
	case spec.Node().IsMapping() && !spec.Has("id"): // the schema reports it
	case spec.Pattern == "" && !isBuiltIn:
		c.Fault(at, fmt.Sprintf("redact: unknown kind %q", spec.ID),
			document.Choices("the built-in kinds are", redact.BuiltIn())+
				`; write your own as {id: badge, pattern: 'EMP-\d{6}'}`)
	case spec.Pattern != "" && isBuiltIn:
		c.Fault(at, "redact: "+spec.ID+" is built in, so it takes no pattern",
			"write its name alone, or give your own kind another")
	case !redact.IsKindName(spec.ID):
		c.Fault(at, fmt.Sprintf("%q cannot name a kind", spec.ID), "use up to 64 letters, digits, _ and -")
	case seen[spec.ID]:
		c.Fault(at, "redact: "+spec.ID+" is listed twice", "keep one, and join two patterns with |")
	}
	seen[spec.ID] = true
}

// holds also counts a mark with a digest, so that a rule which is tried on a record still
// finds what was in an argument.
func holds(kind string, finder *redact.Finder) condition.Test {
	return func(name, text string) bool {
		return finder.FindInField(name, text) != nil || hasDigestOf(kind, text)
	}
}
