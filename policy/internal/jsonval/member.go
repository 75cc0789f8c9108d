package jsonval

import "google.golang.org/protobuf/types/known/structpb"

// MeasureMember is MeasureField for a field of an object that lies within depth others.
func MeasureMember(key string, v *structpb.Value, depth int) (int, error) {
	return measureField(key, v, depth)
}
