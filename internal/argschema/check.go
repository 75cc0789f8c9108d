package argschema

import (
	"errors"
	"reflect"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A Fault is one way in which arguments depart from a schema.
type Fault struct {
	Argument string // the one that holds the value at fault, if any does
	Kind     jsonschema.ErrorKind
}

// errUnexplained keeps arguments that failed from passing for want of a fault to show.
var errUnexplained = errors.New("they do not fit the schema")

// Check returns the first few faults of arguments, as encoding/json would decode them.
// If it cannot tell whether they fit, or why not, the error is [ErrTooCostly],
// [ErrTooDeep] or an [UnknownFormatError].
func (s *Schema) Check(arguments map[string]any) ([]Fault, error) {
	c := &check{schema: s}
	return c.run(arguments)
}

// A check is the state of one call of Check. It first finds whether the arguments fit,
// keeping no faults, since most that it meets are in alternatives that do not matter.
// If they do not fit, it goes down the schemas that failed to find why.
type check struct {
	schema       *Schema
	steps, depth int
	err          error // why it stopped; no result means anything once this is set

	results   map[attempt]result // of references
	explained map[explanation]bool
	faults    []Fault
}

// A value is the arguments, or something inside them.
type value struct {
	json     any
	isRoot   bool
	argument string
}

func (v value) child(key string, json any) value {
	if v.isRoot {
		return value{json: json, argument: key}
	}
	return value{json: json, argument: v.argument}
}

// An attempt is all that a result depends on.
type attempt struct {
	node  *node
	scope *scope
	value any // a scalar, or the address of an object or an array
}

func attemptOf(n *node, s *scope, v value) attempt {
	switch v.json.(type) {
	case map[string]any, []any:
		return attempt{n, s, reflect.ValueOf(v.json).UnsafePointer()}
	}
	return attempt{n, s, v.json}
}

type result struct {
	fits bool
	// evaluated marks the items, or the members in order of key, that the schema has
	// looked at. It is nil unless some schema asks.
	evaluated []bool
}

type explanation struct {
	attempt
	argument string
}

func (c *check) run(arguments map[string]any) ([]Fault, error) {
	root := value{json: arguments, isRoot: true}
	outermost := new(scope)
	fits := c.try(c.schema.root, outermost, root).fits
	if fits || c.err != nil {
		return nil, c.err
	}
	c.explained = map[explanation]bool{}
	c.explain(c.schema.root, outermost, root)
	if len(c.faults) > 0 {
		return c.faults, nil
	}
	if c.err != nil {
		return nil, c.err
	}
	return nil, errUnexplained
}

func (c *check) stop(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *check) try(n *node, s *scope, v value) result {
	t := trial{check: c, node: n, scope: s, value: v}
	return t.run()
}

// tryShared is try for the target of a reference. Only there can two paths meet, so
// remembering these results is what keeps the work from doubling at each level.
func (c *check) tryShared(n *node, s *scope, v value) result {
	key := attemptOf(n, s, v)
	if r, ok := c.results[key]; ok {
		c.spend(1)
		return r
	}
	before := c.steps
	r := c.try(n, s, v)
	if c.steps-before > 2*stepsToRemember { // or else it is cheaper to find again
		c.spend(stepsToRemember)
		if c.results == nil {
			c.results = map[attempt]result{}
		}
		c.results[key] = r
	}
	return r
}

// explain adds the faults of a value that does not fit n.
func (c *check) explain(n *node, s *scope, v value) {
	key := explanation{attemptOf(n, s, v), v.argument}
	if c.explained[key] || len(c.faults) >= maxFaults {
		return
	}
	c.spend(stepsToRemember)
	c.explained[key] = true
	t := trial{check: c, node: n, scope: s, value: v, explaining: true}
	t.run()
}
