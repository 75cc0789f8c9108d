package condition

import (
	"errors"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"google.golang.org/protobuf/types/known/structpb"
)

// WithPartlyUnknown is WithUnknown, except that the members which known has of an unknown
// object can still be read. The copy must not be given a time of arrival.
func (r *Record) WithPartlyUnknown(unknown []string, known *structpb.Struct) *Record {
	partial := r.WithUnknown(unknown)
	for name, v := range known.GetFields() {
		if v.GetStructValue() != nil && partial.isUnknown(name) {
			values, _ := partial.value().Value().(map[string]any)
			values[name] = r.readable[name].knownPart(v)
		}
	}
	return partial
}

func (t Type) knownPart(v *structpb.Value) ref.Val {
	object := v.GetStructValue()
	if object == nil {
		return t.value(v)
	}
	known := partlyKnown{}
	for name, member := range object.Fields {
		known[name] = t.Fields[name].knownPart(member)
	}
	return types.WrapErr(&known)
}

// A partlyKnown object is [ErrUnknown] to everything but the selection of these members.
type partlyKnown map[string]ref.Val

func (*partlyKnown) Error() string { return ErrUnknown.Error() }
func (*partlyKnown) Unwrap() error { return ErrUnknown }

// memberOfFailed returns a member of an object that could not be read. That is the same
// failure, and not an absent member, which a test would pass over.
func memberOfFailed(failure error, name string) ref.Val {
	known, ok := errors.AsType[*partlyKnown](failure)
	switch {
	case !ok:
		return types.WrapErr(failure)
	case (*known)[name] != nil:
		return (*known)[name]
	}
	return types.WrapErr(ErrUnknown)
}
