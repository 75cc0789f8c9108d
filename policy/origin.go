package policy

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/mention"
	pb "example.com/interlock/proto/interlock/v1"
)

const (
	fromTask = "task"
	// maxTraced bounds the items of a list whose origins a decision gives. Rules check all.
	maxTraced = 100
)

// origins checks the places that a rule lets an argument of type t come from.
func (c *compiler) origins(spec ruleSpec, t condition.Type, n *document.Node) {
	var places []string
	if t != condition.Secret {
		places = append(places, fromTask)
	}
	for _, name := range names(c.pack.sources) {
		for _, f := range c.pack.sources[name].vouchesFor() {
			if (f.kind == "secret") == (t == condition.Secret) {
				places = append(places, name+"."+f.name)
			}
		}
	}
	hint := document.Choices("it can come from", places) + "; nobody vouches for untrusted sources, or for text and json fields"
	if t == condition.Secret {
		hint = "a secret can come only from a secret field of a trusted source: the task and other fields are stored as they are written"
	}
	for i, place := range spec.From {
		if !slices.Contains(places, place) {
			c.errs.Add(n.Get(i).At, fmt.Sprintf("rule %s: %q cannot be the origin of %s", spec.ID, place, spec.Argument), hint)
		}
	}
}

// vouchesFor lists the fields that can be an origin.
func (s *source) vouchesFor() []field {
	return slices.DeleteFunc(slices.Clone(s.fields), func(f field) bool { return !s.trusted || f.free() || f.kind == "boolean" })
}

// vouched finds the trusted fields that hold a value. It catches up with the
// evidence when it is asked, so a run that never asks pays nothing.
type vouched struct {
	indexed int
	places  map[any][]holder // by string or number
}

// A holder is the first event in which a field held a value.
type holder struct{ field, eventID string }

func (r *Run) places(value any) []holder {
	v := &r.evidence.vouched
	if v.places == nil {
		v.places = map[any][]holder{}
	}
	for _, e := range r.evidence.trusted[v.indexed:] {
		s := r.pack.sourceOf(e.content)
		if s == nil {
			continue
		}
		for _, f := range s.vouchesFor() {
			key, name := scalar(e.content.Fields[f.name]), s.name+"."+f.name
			if key != nil && !slices.ContainsFunc(v.places[key], func(p holder) bool { return p.field == name }) {
				v.places[key] = append(v.places[key], holder{name, idOf(e.view)})
			}
		}
	}
	v.indexed = len(r.evidence.trusted)
	return v.places[value]
}

// scalar returns v if it is a string or a number, and otherwise nil.
func scalar(v *structpb.Value) any {
	if kind := kindOf(v); kind == "string" || kind == "number" {
		return v.AsInterface()
	}
	return nil
}

// items yields an argument's value or, if it is a list, each of its items.
func items(name string, v *structpb.Value) iter.Seq2[string, *structpb.Value] {
	return func(yield func(string, *structpb.Value) bool) {
		switch list := v.GetListValue(); {
		case kindOf(v) == "null":
		case list == nil:
			yield(name, v)
		default:
			for i, item := range list.Values {
				if !yield(fmt.Sprintf("%s[%d]", name, i), item) {
					return
				}
			}
		}
	}
}

// locate returns the origin of a value, and whether it is among those wanted.
func (r *Run) locate(v *structpb.Value, wanted []string) (*pb.Origin, bool) {
	value := scalar(v)
	if r.mentions == nil {
		r.mentions = mention.Read(r.task)
	}
	inTask, places := r.mentions.Holds(value), r.places(value)
	i := slices.IndexFunc(places, func(p holder) bool { return slices.Contains(wanted, p.field) })
	switch taskWanted := slices.Contains(wanted, fromTask); {
	case inTask && (taskWanted || i < 0):
		return &pb.Origin{Kind: pb.OriginKind_ORIGIN_KIND_TASK}, taskWanted
	case len(places) > 0:
		p := places[max(i, 0)]
		return &pb.Origin{Kind: pb.OriginKind_ORIGIN_KIND_FIELD, Field: p.field, EventId: p.eventID}, i >= 0
	}
	return &pb.Origin{Kind: pb.OriginKind_ORIGIN_KIND_MODEL}, false
}

// blame names the first event whose text holds a value that nobody vouches for.
// It reads what the model saw, so it cannot be used to probe withheld text.
func (r *Run) blame(o *pb.Origin, value string) {
	if o.Kind != pb.OriginKind_ORIGIN_KIND_MODEL || blank(value) {
		return
	}
	holds := func(view *structpb.Struct) bool {
		found := slices.ContainsFunc(texts(view), func(text string) bool { return strings.Contains(text, value) })
		if found {
			o.Kind, o.EventId = pb.OriginKind_ORIGIN_KIND_UNTRUSTED, idOf(view)
		}
		return found
	}
	_ = slices.ContainsFunc(r.evidence.untrusted, holds) || slices.ContainsFunc(r.evidence.trusted, func(e *trustedEvent) bool {
		return holds(r.pack.freeText(e.view))
	})
}

// freeText returns the part of a trusted event that its source does not vouch for.
func (p *Pack) freeText(event *structpb.Struct) *structpb.Struct {
	free := map[string]*structpb.Value{keyID: event.Fields[keyID]}
	if s := p.sourceOf(event); s != nil {
		for _, f := range s.fields {
			if f.free() {
				free[f.name] = event.Fields[f.name]
			}
		}
	}
	return &structpb.Struct{Fields: free}
}

// trace works out, once, where each declared argument came from.
func (j *judgement) trace() {
	if j.origins != nil {
		return
	}
	for _, argument := range j.action.arguments.Names() {
		var wanted []string
		for _, rule := range j.action.rules {
			if rule.Argument == argument {
				wanted = append(wanted, rule.From...)
			}
		}
		j.traceArgument(argument, wanted)
	}
}

// traceArgument gives the origins of a long list's first items, and of as many again
// that a rule objects to, since those are what an approver must see.
func (j *judgement) traceArgument(argument string, wanted []string) {
	listed, accepted := 0, map[any]bool{}
	for name, v := range items(argument, j.proposal.Arguments.GetFields()[argument]) {
		if listed == 2*maxTraced || listed == maxTraced && wanted == nil {
			return
		}
		if listed >= maxTraced && j.run.accepts(v, wanted, accepted) {
			continue
		}
		j.origins = append(j.origins, j.originOf(argument, name, v, wanted))
		listed++
	}
}

func (j *judgement) originOf(argument, name string, v *structpb.Value, wanted []string) *pb.Origin {
	o, _ := j.run.locate(v, wanted)
	o.Argument, o.Secret = name, slices.Contains(j.action.secrets, argument)
	j.run.blame(o, v.GetStringValue())
	return o
}

// accepts reports whether v comes from a wanted place. It seeks each value once.
func (r *Run) accepts(v *structpb.Value, wanted []string, accepted map[any]bool) bool {
	value := scalar(v)
	if !accepted[value] {
		_, accepted[value] = r.locate(v, wanted)
	}
	return accepted[value]
}

// origin checks that an argument comes from where a rule says. An optional
// argument that is absent has no value to come from anywhere.
func (j *judgement) origin(rule rule) *pb.Reason {
	j.trace()
	accepted := map[any]bool{}
	for name, v := range items(rule.Argument, j.proposal.Arguments.GetFields()[rule.Argument]) {
		if j.run.accepts(v, rule.From, accepted) {
			continue
		}
		place, wanted := j.originOf(rule.Argument, name, v, rule.From).Place(), strings.Join(rule.From, " or ")
		return &pb.Reason{
			Code: pb.CodeOriginNotAllowed, Field: "arguments." + name,
			Message: fmt.Sprintf("%s must be a whole value from %s, and it comes from %s", name, wanted, place),
			Hint:    "use a value exactly as it stands in " + wanted,
		}
	}
	return nil
}
