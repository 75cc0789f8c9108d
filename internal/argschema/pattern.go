package argschema

import (
	"regexp"
	"regexp/syntax"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A pattern is a regular expression that knows its cost.
type pattern struct {
	*regexp.Regexp
	instructions int // at worst, matching runs each of them on each byte
}

// pattern compiles each text once, however often YAML aliases repeat it: a few bytes
// can make a large program.
func (c *Compiler) pattern(text string) (jsonschema.Regexp, error) {
	if p := c.patterns[text]; p != nil {
		return p, nil
	}
	compiled, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	p := &pattern{compiled, countInstructions(text)}
	if c.patterns == nil {
		c.patterns = map[string]*pattern{}
	}
	c.patterns[text] = p
	return p, nil
}

// countInstructions takes a valid regular expression.
func countInstructions(text string) int {
	parsed, _ := syntax.Parse(text, syntax.Perl)
	program, _ := syntax.Compile(parsed.Simplify())
	return len(program.Inst)
}

// matchPrice is the steps for each KiB of text that a pattern reads.
func matchPrice(re jsonschema.Regexp) int {
	p, ours := re.(*pattern)
	if !ours { // it is a metaschema's
		return 16 * countInstructions(re.String())
	}
	return 16 * p.instructions
}

// regexFormat stands in for the library's, which would give arguments to a Compiler.
var regexFormat = &jsonschema.Format{Name: "regex", Validate: func(json any) error {
	text, _ := json.(string)
	_, err := syntax.Parse(text, syntax.Perl)
	return err
}}
