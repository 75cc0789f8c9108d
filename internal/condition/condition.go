// Package condition compiles and evaluates the CEL conditions of a pack.
//
// It departs from plain CEL where a policy author would be surprised: there is
// one kind of number, its arithmetic is decimal, and an event that lacks an
// optional field does not match a test on that field. It is pure: it has no
// clock, and its cost limit counts operations.
package condition

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/interpreter"
)

// costLimit lets a condition make a few passes over the most events that a run
// can hold, but not compare each of them with every other.
const costLimit = 2_000_000

// The ways in which an evaluation can fail. CEL's own messages can quote
// evidence, so they never leave this package.
var (
	ErrLargeNumber = errors.New("it met a number beyond ±2^53")
	ErrUnknown     = errors.New("it read a value that is unknown, because its last update was rejected or lost, or it repeated a secret")
	errAbsent      = errors.New("it read an optional field that is absent")
	errCost        = errors.New("it passed the cost limit")
	errDivision    = errors.New("it divided by zero")
	errOther       = errors.New("an operation in it failed on these values")
)

// A Condition is a compiled boolean expression, safe for concurrent use.
type Condition struct {
	program cel.Program
	direct  test // nil unless it is simple enough
	reads   []string
	needs   []Need
	doubts  []Problem
}

// A Problem is a fault in the text of a condition.
type Problem struct {
	Offset  int // in runes
	Message string
	Field   string // the name, if the fault is an unknown field
}

var undefinedField = regexp.MustCompile(`^undefined field '(.*)'`)

// Compile checks text against the scope. It returns a condition or problems.
func (s *Scope) Compile(text string) (*Condition, []Problem) {
	parsed, issues := s.env.Parse(text)
	if issues.Err() != nil {
		return nil, problems(text, issues)
	}
	if found := rewrite(parsed.NativeRep()); found != nil {
		return nil, found
	}
	checked, issues := s.env.Check(parsed)
	if issues.Err() != nil {
		return nil, problems(text, issues)
	}
	if t := checked.OutputType(); !t.IsExactType(types.BoolType) {
		return nil, []Problem{{Message: "the condition must be true or false, but it is a " + plain(t.String())}}
	}
	program, err := s.env.Program(checked, cel.CostLimit(costLimit), cel.CustomDecoratorV2(decimalArithmetic),
		cel.OptimizeRegex(interpreter.MatchesRegexOptimization))
	if err != nil {
		return nil, []Problem{{Message: err.Error()}}
	}
	tree := checked.NativeRep().Expr()
	c := &Condition{program: program, direct: directly(tree), needs: needs(tree), doubts: doubts(checked.NativeRep())}
	for _, reference := range checked.NativeRep().ReferenceMap() {
		c.reads = append(c.reads, reference.Name)
	}
	return c, nil
}

func problems(text string, issues *cel.Issues) []Problem {
	lines := strings.SplitAfter(text, "\n")
	var found []Problem
	for _, e := range issues.Errors() {
		before := lines[:min(max(e.Location.Line()-1, 0), len(lines))]
		p := Problem{
			Offset:  len([]rune(strings.Join(before, ""))) + max(e.Location.Column(), 0),
			Message: plain(e.Message),
		}
		if m := undefinedField.FindStringSubmatch(e.Message); m != nil {
			p.Offset++ // CEL points at the dot
			p.Field, p.Message = m[1], fmt.Sprintf("unknown field %q", m[1])
		}
		if !slices.Contains(found, p) { // has() reads its field twice
			found = append(found, p)
		}
	}
	return found
}

// plain puts a message from CEL in the words of the pack format.
var plain = strings.NewReplacer("double", "number", " (in container '')", "", matchFunction, "a test").Replace

// Doubts lists what compiles, but cannot do what its author meant.
func (c *Condition) Doubts() []Problem { return c.doubts }

// ReadsEvidence reports whether the condition looks at the run's events.
func (c *Condition) ReadsEvidence() bool {
	return slices.Contains(c.reads, varEvents) || slices.Contains(c.reads, varLatest)
}

// Holds evaluates the condition. An error's text holds nothing from the input.
// One whose result depends on an event that may be missing is [ErrUnknown].
func (c *Condition) Holds(in *Input) (bool, error) {
	holds, err := c.holds(in)
	if err != nil || len(in.Missing) == 0 {
		return holds, err
	}
	whole := *in
	whole.Events, whole.Latest = slices.Concat(in.Events, in.Missing), slices.Concat(in.Latest, in.Missing)
	if wouldHold, err := c.holds(&whole); err != nil || wouldHold != holds {
		return false, ErrUnknown
	}
	return holds, nil
}

func (c *Condition) holds(in *Input) (bool, error) {
	if c.direct != nil && len(in.Events) <= maxDirectEvents {
		if verdict := c.direct(frame{in: in}); verdict != unsure {
			return verdict == yes, nil
		}
	}
	holds, err := c.evaluate(in)
	// With a need unmet, only the cost limit can keep CEL from saying false.
	if errors.Is(err, errCost) && slices.ContainsFunc(c.needs, func(n Need) bool { return n.unmet(in.Events) && n.unmet(in.Latest) }) {
		return false, nil
	}
	return holds, err
}

func (c *Condition) evaluate(in *Input) (bool, error) {
	out, _, err := c.program.Eval(activation{in})
	if err == nil {
		return out == types.True, nil
	}
	for _, known := range []error{ErrLargeNumber, ErrUnknown, errAbsent, errDivision, ErrPath, ErrURL, errFolder, errDomain} {
		if errors.Is(err, known) {
			return false, known
		}
	}
	if errors.As(err, new(interpreter.EvalCancelledError)) {
		return false, errCost
	}
	return false, errOther
}
