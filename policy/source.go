package policy

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// The keys that every event may have, whatever its source declares.
const (
	keyID      = "id"
	keySource  = "source"
	keyTrusted = "trusted"
	keyMetric  = "metric"
)

const plainIDRule = "up to 64 letters, digits and . _ : / # @ -, starting with a letter or digit"

func plainID(id string) bool {
	for i, c := range []byte(id) {
		alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !alphanumeric && (i == 0 || strings.IndexByte("._:/#@-", c) < 0) {
			return false
		}
	}
	return 0 < len(id) && len(id) <= 64
}

// A source is a declared supplier of evidence.
type source struct {
	name      string
	trusted   bool
	digestIDs bool
	metrics   []string
	fields    []field
	vouched   []string // the fields that conditions read
	readable  condition.Fields
}

func (p *Pack) sourceOf(event *structpb.Struct) *source {
	return p.sources[event.GetFields()[keySource].GetStringValue()]
}

func (s *source) declares(name string) bool {
	return slices.ContainsFunc(s.fields, func(f field) bool { return f.name == name })
}

// among reports whether a caller who is limited to some sources, or to none in
// particular, may supply this one.
func (s *source) among(permitted []string) bool {
	return len(permitted) == 0 || slices.Contains(permitted, s.name)
}

type field struct {
	name, kind string
	optional   bool
}

// free reports whether the field holds text that its source does not vouch for.
func (f field) free() bool { return f.kind == "text" || f.kind == "json" }

func (f field) accepts(v *structpb.Value) bool {
	switch kind := kindOf(v); f.kind {
	case "json":
		return true
	case "text", "secret":
		return kind == "string"
	default:
		return kind == f.kind || isConcealed(v)
	}
}

func (c *compiler) sources(specs map[string]sourceSpec) {
	c.pack.sources = map[string]*source{}
	c.pack.readable = commonFields()
	for _, name := range names(specs) {
		spec, n := specs[name], c.root.Get("sources", name)
		c.name("a source", name, n.Key)
		s := &source{name: name, trusted: spec.Trust == "trusted", digestIDs: spec.IDs == "digest", metrics: spec.Metrics, readable: commonFields()}
		for _, key := range names(spec.Fields) {
			kind, optional := strings.CutSuffix(spec.Fields[key], "?")
			c.field(s, field{key, kind, optional}, n.Get("fields", key))
		}
		c.pack.sources[name] = s
	}
	c.pack.sourceHint = document.Choices("the pack declares", names(specs))
}

func commonFields() condition.Fields {
	return condition.Fields{keyID: condition.String, keySource: condition.String, keyMetric: condition.String}
}

func (c *compiler) field(s *source, f field, n *document.Node) {
	if slices.Contains([]string{keyID, keySource, keyTrusted, keyMetric}, f.name) {
		c.errs.Add(n.Key, fmt.Sprintf("source %s: %q is not a field to declare", s.name, f.name),
			"every event has id, source and trusted; list a source's metrics under metrics")
		return
	}
	s.fields = append(s.fields, f)
	if f.kind == "secret" {
		c.pack.secrets.fields = append(c.pack.secrets.fields, f.name)
	}
	// Others can write free text even into a trusted event, so no decision may
	// rest on it.
	t := condition.Type(f.kind)
	if !s.trusted || f.free() {
		c.pack.hasFreeText = c.pack.hasFreeText || s.trusted
		return
	}
	if earlier, ok := c.pack.readable[f.name]; ok && earlier != t {
		c.errs.Add(n.At, fmt.Sprintf("source %s: field %q is a %s here and a %s in another trusted source", s.name, f.name, t, earlier),
			"give it one type, or two names")
		return
	}
	s.readable[f.name], c.pack.readable[f.name] = t, t
	s.vouched = append(s.vouched, f.name)
}

// read returns the declared part of an event, or the reason to reject it.
func (s *source) read(event *structpb.Struct) (*structpb.Struct, *pb.Reason) {
	sent := event.GetFields()
	if !plainID(idOf(event)) {
		return nil, &pb.Reason{
			Code: pb.CodeEventMalformed, Field: keyID,
			Message: "the event has no usable id", Hint: "give it an id: a string of " + plainIDRule + "; a source of results can have ids: digest",
		}
	}
	declared := 3 // of the keys that were sent: id, source and trusted
	if len(s.metrics) > 0 {
		if declared++; !slices.Contains(s.metrics, sent[keyMetric].GetStringValue()) {
			return nil, &pb.Reason{
				Code: pb.CodeMetricUndeclared, Field: keyMetric,
				Message: "its source does not report that metric", Hint: document.Choices("source "+s.name+" reports", s.metrics),
			}
		}
	}
	for _, f := range s.fields {
		v := sent[f.name]
		switch absent := kindOf(v) == "null"; {
		case absent && (f.optional || s.trusted && f.free()):
		case absent:
			return nil, s.malformed(f, "is missing")
		case !f.accepts(v):
			return nil, s.malformed(f, "is of type "+kindOf(v))
		default:
			declared++
		}
	}
	if trusted := sent[keyTrusted]; len(sent) == declared && kindOf(trusted) == "boolean" && trusted.GetBoolValue() == s.trusted {
		return event, nil
	}
	kept := map[string]*structpb.Value{keyID: sent[keyID], keySource: sent[keySource], keyTrusted: structpb.NewBoolValue(s.trusted)}
	if len(s.metrics) > 0 {
		kept[keyMetric] = sent[keyMetric]
	}
	for _, f := range s.fields {
		if v := sent[f.name]; kindOf(v) != "null" {
			kept[f.name] = v
		}
	}
	return &structpb.Struct{Fields: kept}, nil
}

func (s *source) malformed(f field, fault string) *pb.Reason {
	return &pb.Reason{
		Code: pb.CodeEventMalformed, Field: f.name,
		Message: fmt.Sprintf("field %s %s", f.name, fault),
		Hint:    fmt.Sprintf("source %s declares %s as %s", s.name, f.name, f.kind),
	}
}

// undeclared returns the reason that read left some of event's fields out of
// kept, or nil if it left out none that had a value.
func (s *source) undeclared(event, kept *structpb.Struct) *pb.Reason {
	if kept == event {
		return nil
	}
	count := 0
	for name, v := range event.GetFields() {
		if kept.Fields[name] == nil && kindOf(v) != "null" {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	declared := make([]string, len(s.fields))
	for i, f := range s.fields {
		declared[i] = f.name
	}
	return &pb.Reason{
		Code:    pb.CodeFieldUndeclared,
		Message: fmt.Sprintf("undeclared fields dropped: %d", count),
		Hint:    document.Choices("source "+s.name+" declares", declared),
	}
}
