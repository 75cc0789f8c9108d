package rule

import (
	"fmt"
	"slices"
	"strings"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/origin"
	"example.com/interlock/policy/internal/reading"
	pb "example.com/interlock/proto/interlock/v1"
)

func init() {
	register(kind{
		key:           "from",
		takesArgument: true,
		newTest:       func(spec *packspec.Rule) test { return &from{spec: spec} },
	})
}

// from tests that an argument, or each element of it, comes from one of some places.
//
//	{id: known-payee, argument: to, from: [task, ORDERS.buyer]}
type from struct{ spec *packspec.Rule }

func (t *from) compile(c *Compiler) {
	isSecret := c.Arguments.IsSecret(t.spec.Argument)
	places := origin.Places(c.Catalog, isSecret)
	hint := document.Choices("it can come from", places) +
		"; nobody vouches for untrusted sources, or for text and json fields"
	if isSecret {
		hint = "a secret can come only from a secret field of a trusted source: " +
			"the task and other fields are stored as they are written"
	}
	for i, place := range t.spec.From {
		if !slices.Contains(places, place) {
			message := fmt.Sprintf("%q cannot be the origin of %s", place, t.spec.Argument)
			c.fault(t.spec, message, hint, "from", i)
		}
	}
}

func (t *from) judge(call *Call) result {
	argument := call.Proposal.Arguments.GetFields()[t.spec.Argument]
	isWanted := call.Origins.ComesFrom(t.spec.From)
	for name, v := range origin.Elements(t.spec.Argument, argument) {
		if isWanted(v) {
			continue
		}
		wanted := strings.Join(t.spec.From, " or ")
		found := call.Origins.Of(v, t.spec.From).Place()
		return result{breach: &pb.Reason{
			Code:    pb.CodeOriginNotAllowed,
			Field:   "arguments." + name,
			Message: name + " must be a whole value from " + wanted + ", and it comes from " + found,
			Hint:    "use a value exactly as it stands in " + wanted,
		}}
	}
	return result{}
}

// explain shows the elements that come from elsewhere.
func (t *from) explain(call *Call, _ *evidence.Store) *pb.ValuesRead {
	read := new(pb.ValuesRead)
	argument := call.Proposal.Arguments.GetFields()[t.spec.Argument]
	isWanted := call.Origins.ComesFrom(t.spec.From)
	for name, v := range origin.Elements(t.spec.Argument, argument) {
		switch {
		case isWanted(v):
		case len(read.Values) == reading.MaxValues:
			read.ValuesLeftOut++
		default:
			value := reading.Argument(name, v)
			value.Origin = call.Origins.Of(v, t.spec.From)
			read.Values = append(read.Values, value)
		}
	}
	return read
}

func (t *from) reads() Reads {
	return Reads{Evidence: true, Origins: map[string][]string{t.spec.Argument: t.spec.From}}
}

// mutants lets in each place that an author could add by a slip.
func (t *from) mutants(policy *packspec.Policy) []Mutant {
	near := map[string]bool{}
	for _, place := range t.spec.From {
		addNeighbours(near, place, policy)
	}
	var mutants []Mutant
	for _, place := range packspec.Names(near) {
		if !slices.Contains(t.spec.From, place) {
			wider := *t.spec
			wider.From = append(slices.Clone(t.spec.From), place)
			mutants = append(mutants, Mutant{"also takes a value from " + place, wider})
		}
	}
	return mutants
}

// addNeighbours adds the task, and the fields that share a source and a kind with a place.
func addNeighbours(near map[string]bool, place string, policy *packspec.Policy) {
	source, kind := findPlace(place, policy)
	if kind != packspec.Secret {
		near[origin.Task] = true
	}
	if kind == "" {
		return
	}
	for _, other := range policy.Sources[source].Leaves() {
		if other.Type.Kind == kind {
			near[source+"."+other.Path()] = true
		}
	}
}

// findPlace returns the source of a place and the kind of its values, if it has them.
func findPlace(place string, policy *packspec.Policy) (source, kind string) {
	for _, name := range packspec.Names(policy.Sources) {
		for _, leaf := range policy.Sources[name].Leaves() {
			// A field whose own name has a dot has no such mutants in released packs.
			isDotted := len(leaf.Names) == 1 && strings.Contains(leaf.Names[0], ".")
			if name+"."+leaf.Path() == place && !isDotted {
				return name, leaf.Type.Kind
			}
		}
	}
	return "", ""
}
