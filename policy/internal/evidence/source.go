package evidence

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// A Source is a declared supplier of evidence.
type Source struct {
	Name      string
	Trusted   bool
	DigestIDs bool
	Metrics   []string
	Fields    []Field
	Readable  condition.Fields // by conditions, with the keys that every item has

	vouched []string // the declared fields among those
}

// A Field is one that a source declares.
type Field struct {
	Name, Kind     string
	optional, free bool
}

// IsFree reports whether the field holds text that its source does not vouch for.
func (f Field) IsFree() bool { return f.free }

// IsSecret reports whether only a digest of the field is kept.
func (f Field) IsSecret() bool { return f.Kind == packspec.Secret }

// Accepts reports whether v is of the field's kind.
func (f Field) Accepts(v *structpb.Value) bool {
	switch f.Kind {
	case packspec.JSON:
		return true
	case packspec.Text, packspec.Secret:
		return jsonval.Kind(v) == jsonval.String
	}
	return jsonval.Kind(v) == f.Kind || isConcealed(v)
}

// Declares reports whether the source has a field of that name.
func (s *Source) Declares(name string) bool {
	return slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Name == name })
}

// IsAmong reports whether a caller who is limited to some sources, or to none in
// particular, may supply this one.
func (s *Source) IsAmong(permitted []string) bool {
	return len(permitted) == 0 || slices.Contains(permitted, s.Name)
}

// Vouches reports whether the source answers for what an item has under a key.
func (s *Source) Vouches(key string) bool {
	switch key {
	case KeyTrusted:
		return true
	case KeyMetric:
		return len(s.Metrics) > 0
	}
	_, readable := s.Readable[key]
	return readable
}

// vouchedPart returns what conditions can read of an admitted item, its id aside.
func (s *Source) vouchedPart(content *structpb.Struct) *structpb.Struct {
	fields := maps.Clone(content.Fields)
	maps.DeleteFunc(fields, func(key string, _ *structpb.Value) bool {
		return key == KeyID || !s.Vouches(key)
	})
	return &structpb.Struct{Fields: fields}
}

// read returns the declared part of an item, or the reason to reject it. If there is no
// other part, it returns the item itself.
func (s *Source) read(item *structpb.Struct) (*structpb.Struct, *pb.Reason) {
	if rejection := s.checkIDAndMetric(item); rejection != nil {
		return nil, rejection
	}
	sent := item.GetFields()
	declared := 3 // of the keys that were sent: id, source and trusted
	if len(s.Metrics) > 0 {
		declared++
	}
	for _, f := range s.Fields {
		v := sent[f.Name]
		absent := jsonval.IsNull(v)
		switch {
		case absent && (f.optional || s.Trusted && f.IsFree()):
		case absent:
			return nil, s.malformed(f, "is missing")
		case !f.Accepts(v):
			return nil, s.malformed(f, "is of type "+jsonval.Kind(v))
		default:
			declared++
		}
	}
	trust := sent[KeyTrusted]
	statesTrust := jsonval.Kind(trust) == jsonval.Boolean && trust.GetBoolValue() == s.Trusted
	if len(sent) == declared && statesTrust {
		return item, nil
	}
	return s.declaredPart(sent), nil
}

func (s *Source) checkIDAndMetric(item *structpb.Struct) *pb.Reason {
	if !packspec.IsID(ID(item)) {
		return &pb.Reason{
			Code:    pb.CodeEventMalformed,
			Field:   KeyID,
			Message: "the event has no usable id",
			Hint: "give it an id: a string of " + packspec.IDRule +
				"; a source of results can have ids: digest",
		}
	}
	if len(s.Metrics) > 0 && !slices.Contains(s.Metrics, item.Fields[KeyMetric].GetStringValue()) {
		return &pb.Reason{
			Code:    pb.CodeMetricUndeclared,
			Field:   KeyMetric,
			Message: "its source does not report that metric",
			Hint:    document.Choices("source "+s.Name+" reports", s.Metrics),
		}
	}
	return nil
}

func (s *Source) declaredPart(sent map[string]*structpb.Value) *structpb.Struct {
	kept := map[string]*structpb.Value{
		KeyID:      sent[KeyID],
		KeySource:  sent[KeySource],
		KeyTrusted: structpb.NewBoolValue(s.Trusted),
	}
	if len(s.Metrics) > 0 {
		kept[KeyMetric] = sent[KeyMetric]
	}
	for _, f := range s.Fields {
		if v := sent[f.Name]; !jsonval.IsNull(v) {
			kept[f.Name] = v
		}
	}
	return &structpb.Struct{Fields: kept}
}

func (s *Source) malformed(f Field, fault string) *pb.Reason {
	return &pb.Reason{
		Code:    pb.CodeEventMalformed,
		Field:   f.Name,
		Message: fmt.Sprintf("field %s %s", f.Name, fault),
		Hint:    fmt.Sprintf("source %s declares %s as %s", s.Name, f.Name, f.Kind),
	}
}

// undeclared returns the reason that read left some of an item's fields out of kept, or
// nil if it left out none that had a value.
func (s *Source) undeclared(item, kept *structpb.Struct) *pb.Reason {
	if kept == item {
		return nil
	}
	count := 0
	for name, v := range item.GetFields() {
		if kept.Fields[name] == nil && !jsonval.IsNull(v) {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	declared := make([]string, len(s.Fields))
	for i, f := range s.Fields {
		declared[i] = f.Name
	}
	return &pb.Reason{
		Code:    pb.CodeFieldUndeclared,
		Message: fmt.Sprintf("undeclared fields dropped: %d", count),
		Hint:    document.Choices("source "+s.Name+" declares", declared),
	}
}
