package policy

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// A planner makes a run's plan from its facts.
type planner struct {
	planSpec
	inputs            condition.Fields
	stop, passiveOnly *condition.Condition
	catalogue         []*action // ranked
}

func (c *compiler) plan(spec *planSpec) {
	var catalogue []*action
	for _, name := range names(c.pack.actions) {
		if a := c.pack.actions[name]; a.entry != nil && spec != nil {
			c.entry(a, spec, c.root.Get("actions", name, "plan"))
			catalogue = append(catalogue, a)
		} else if a.entry != nil {
			c.errs.Add(c.root.Get("actions", name, "plan").Key, "action "+name+" is planned, and the pack has no plan", "add plan, with an authorization and a budget")
		}
	}
	if spec == nil {
		return
	}
	// Weight over cost, compared without dividing. The sort keeps ties by name.
	slices.SortStableFunc(catalogue, func(a, b *action) int {
		return cmp.Compare(uint64(b.entry.Weight)*uint64(a.entry.Cost), uint64(a.entry.Weight)*uint64(b.entry.Cost))
	})
	p, n := &planner{planSpec: *spec, inputs: condition.Fields{}, catalogue: catalogue}, c.root.Get("plan")
	for i, text := range spec.Authorization.Origins {
		if origin(text) != text {
			c.errs.Add(n.Get("authorization", "origins", i).At, fmt.Sprintf("%q is not an origin", text), "write a scheme and a host in lower case, such as https://example.com")
		}
	}
	if s := c.pack.sources[spec.FactsFrom]; spec.FactsFrom != "" && (s == nil || !s.trusted || len(s.metrics) == 0) {
		c.errs.Add(n.Get("facts_from").At, "facts can come only from a trusted source that has metrics", "declare one whose metrics are the names of facts")
	}
	for i, name := range spec.Gate.Inputs {
		c.fact(name, spec, n.Get("gate", "inputs", i).At)
		p.inputs[name] = condition.Type(kindOf(spec.Facts[name].Value))
	}
	scope := scope{c.declared(condition.NewFactScope(p.inputs)), document.Choices("the gate's inputs are", spec.Gate.Inputs), "gate", p.inputs}
	p.stop = c.condition("the gate", n.Get("gate", "stop_when"), scope)
	p.passiveOnly = c.condition("the gate", n.Get("gate", "passive_only_when"), scope)
	c.pack.planner = p
}

func (c *compiler) entry(a *action, spec *planSpec, n *document.Node) {
	if origin(a.entry.Target) == "" {
		c.errs.Add(n.Get("target").At, "action "+a.Name+": the target is not a URL with a scheme and a host", "write one such as https://example.com/, with no user name")
	}
	if a.Parameters != nil {
		c.errs.Add(n.Key, "action "+a.Name+": a plan fixes the whole of an action, so it can have no parameters", "put what varies in its target")
	}
	for name := range a.entry.Requires {
		c.fact(name, spec, n.Get("requires", name).Key)
	}
}

func (c *compiler) fact(name string, spec *planSpec, at document.Position) {
	if _, ok := spec.Facts[name]; !ok {
		c.errs.Add(at, fmt.Sprintf("unknown fact %q", name), document.Choices("the plan declares", names(spec.Facts)))
	}
}

// origin returns the scheme and host of a URL, or "" if it has none or names a user.
func origin(target string) string {
	u, err := url.Parse(target)
	if err != nil || u.Scheme == "" || u.Host == "" || u.User != nil {
		return ""
	}
	return strings.ToLower(u.Scheme + "://" + u.Host)
}

// facts returns the pack's facts, each replaced by the last event that measures it.
func (p *planner) facts(held *evidence) map[string]*pb.Fact {
	facts := map[string]*pb.Fact{}
	for name, f := range p.Facts {
		facts[name] = &pb.Fact{Name: name, Value: f.Value, Source: f.Source}
	}
	for _, e := range held.trusted {
		fields := e.content.GetFields()
		f := facts[fields[keyMetric].GetStringValue()]
		if f == nil || fields[keySource].GetStringValue() != p.FactsFrom {
			continue
		}
		// Only a number or a boolean of the declared kind is a measurement. A
		// string could carry instructions past the screen.
		kind, declared := kindOf(fields["value"]), kindOf(p.Facts[f.Name].Value)
		f.Value, f.Source = nil, p.FactsFrom+" event "+idOf(e.view)
		if (kind == "number" || kind == "boolean") && (kind == declared || declared == "null") {
			f.Value = fields["value"]
		}
	}
	for of := range held.unknown {
		if f := facts[of.metric]; f != nil && of.source == p.FactsFrom {
			f.Value, f.Source = nil, "a rejected event of "+p.FactsFrom
		}
	}
	return facts
}

func (p *planner) gate(facts map[string]*pb.Fact) *pb.Gate {
	g, values := &pb.Gate{Decision: pb.GateDecision_GATE_DECISION_STOP}, map[string]*structpb.Value{}
	var missing []string
	for _, name := range p.Gate.Inputs {
		if g.Inputs, values[name] = append(g.Inputs, facts[name]), facts[name].Value; values[name] == nil {
			missing = append(missing, name)
		}
	}
	switch in := (&condition.Input{Facts: condition.NewRecord(&structpb.Struct{Fields: values}, p.inputs)}); {
	case missing != nil:
		g.Reason = "an input is unknown: " + strings.Join(missing, ", ")
	case restricts(p.stop, in, false):
		g.Reason = "stop_when applies"
	case restricts(p.passiveOnly, in, false):
		g.Decision, g.Reason = pb.GateDecision_GATE_DECISION_PASSIVE_ONLY, "passive_only_when applies"
	default:
		g.Decision, g.Reason = pb.GateDecision_GATE_DECISION_PROCEED, "every input is known, and no condition applies"
	}
	return g
}

// qualify says whether the facts meet an entry's requirements, and why.
func (e *entrySpec) qualify(facts map[string]*pb.Fact) (reason string, ok bool) {
	var met, unmet []string
	for _, name := range names(e.Requires) {
		switch v := facts[name].Value; {
		case v == nil:
			unmet = append(unmet, name+" is unknown")
		case proto.Equal(v, e.Requires[name]):
			met = append(met, fmt.Sprintf("%s is %v", name, v.AsInterface()))
		default:
			unmet = append(unmet, fmt.Sprintf("%s is %v, not %v", name, v.AsInterface(), e.Requires[name].AsInterface()))
		}
	}
	if unmet != nil {
		return strings.Join(unmet, "; "), false
	}
	return fmt.Sprintf("%s; weight %d over cost %d", cmp.Or(strings.Join(met, "; "), "it requires nothing"), e.Weight, e.Cost), true
}

func (e *entrySpec) score() float64 { return math.Round(float64(e.Weight)*1000/float64(e.Cost)) / 1000 }
