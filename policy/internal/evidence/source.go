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

	vouched     []string          // the declared fields among those
	nested      map[string]*Field // the fields that are lists, objects or maps
	hasFreeText bool              // at any depth
	key         []keyField
	replaced    []string // the vouched fields that an update can change, which a key's cannot
	payload     *packspec.Payload
	mapKey      *Field               // nil unless its results are maps
	trustedWhen *condition.Condition // nil if every item has the source's trust
}

// Field returns the field of that name, or nil.
func (s *Source) Field(name string) *Field {
	for i := range s.Fields {
		if s.Fields[i].Name == name {
			return &s.Fields[i]
		}
	}
	return nil
}

// Declares reports whether the source has a field of that name.
func (s *Source) Declares(name string) bool { return s.Field(name) != nil }

// IsAmong reports whether a caller who is limited to some sources, or to none in
// particular, may supply this one.
func (s *Source) IsAmong(permitted []string) bool {
	return len(permitted) == 0 || slices.Contains(permitted, s.Name)
}

// Vouches reports whether the source answers for what an item has under a key. Of a list or
// an object, it may answer for only a part.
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
	for name, f := range s.nested {
		if v := fields[name]; v != nil {
			fields[name] = f.vouchedPart(v)
		}
	}
	return &structpb.Struct{Fields: fields}
}

// read returns the declared part of an item, marked as trusted or not, or the reason to reject
// it. If there is no other part, it returns the item itself.
func (s *Source) read(item *structpb.Struct, trusted bool) (*structpb.Struct, *pb.Reason) {
	if rejection := s.checkIDAndMetric(item); rejection != nil {
		return nil, rejection
	}
	sent := item.GetFields()
	declared := 3 // of the keys that were sent: id, source and trusted
	if len(s.Metrics) > 0 {
		declared++
	}
	var rejection *pb.Reason
	check := Editor{Value: func(f *Field, v *structpb.Value, at string) *structpb.Value {
		if rejection == nil && (!trusted || !f.free) {
			rejection = s.check(f, v, at)
		}
		return unlessNull(f, v, at)
	}}
	isWhole := true
	for i := range s.Fields {
		f := &s.Fields[i]
		v := sent[f.Name]
		if v == nil && f.optional {
			continue
		}
		kept := f.Edit(v, check)
		if rejection != nil {
			return nil, rejection
		}
		if kept != nil {
			declared++
		}
		isWhole = isWhole && kept == v
	}
	trust := sent[KeyTrusted]
	statesTrust := jsonval.Kind(trust) == jsonval.Boolean && trust.GetBoolValue() == trusted
	if len(sent) == declared && isWhole && statesTrust {
		return item, nil
	}
	return s.declaredPart(sent, trusted), nil
}

// check returns the reason, if any, to reject an item for the value at a path in it.
func (s *Source) check(f *Field, v *structpb.Value, at string) *pb.Reason {
	absent := jsonval.IsNull(v)
	switch {
	case absent && (f.optional || s.Trusted && f.free):
	case absent:
		return s.malformed(f, at, "is missing")
	case !f.Accepts(v):
		return s.malformed(f, at, "is of type "+jsonval.Kind(v))
	}
	return nil
}

func (s *Source) checkIDAndMetric(item *structpb.Struct) *pb.Reason {
	if !packspec.IsID(ID(item)) {
		return &pb.Reason{
			Code:    pb.CodeEventMalformed,
			Field:   KeyID,
			Message: "the event has no usable id",
			Hint: "give it an id: a string of " + packspec.IDRule +
				"; only an action's result gets one from ids: digest",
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

func (s *Source) declaredPart(sent map[string]*structpb.Value, trusted bool) *structpb.Struct {
	kept := map[string]*structpb.Value{
		KeyID:      sent[KeyID],
		KeySource:  sent[KeySource],
		KeyTrusted: structpb.NewBoolValue(trusted),
	}
	if len(s.Metrics) > 0 {
		kept[KeyMetric] = sent[KeyMetric]
	}
	for i := range s.Fields {
		f := &s.Fields[i]
		if v := f.declaredPart(sent[f.Name]); v != nil {
			kept[f.Name] = v
		}
	}
	return &structpb.Struct{Fields: kept}
}

func (s *Source) malformed(f *Field, at, fault string) *pb.Reason {
	return &pb.Reason{
		Code:    pb.CodeEventMalformed,
		Field:   at,
		Message: fmt.Sprintf("field %s %s", at, fault),
		Hint:    fmt.Sprintf("source %s declares %s as %s", s.Name, f.Path, f.Kind),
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
	for name, f := range s.nested {
		count += f.countUndeclared(item.Fields[name])
	}
	if count == 0 {
		return nil
	}
	var declared []string
	for _, f := range s.Leaves() {
		declared = append(declared, f.Path)
	}
	return &pb.Reason{
		Code:    pb.CodeFieldUndeclared,
		Message: fmt.Sprintf("undeclared fields dropped: %d", count),
		Hint:    document.Choices("source "+s.Name+" declares", declared),
	}
}
