package interlock

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// maxResultBytes leaves room in a request for its other fields.
const maxResultBytes = pb.MaxRequestBytes - 2*pb.MaxNoteBytes

// toValue converts a tool's result as [Tool] describes.
func toValue(result any) (*structpb.Value, error) {
	if result == nil {
		return nil, nil
	}
	data, err := encode(result)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		return nil, err
	}
	exact, err := quoteLargeIntegers(decoded, 0)
	if err != nil {
		return nil, err
	}
	value, err := structpb.NewValue(exact)
	if err != nil {
		return nil, err
	}
	if size := proto.Size(value); size > maxResultBytes {
		return nil, fmt.Errorf("it is %d bytes, and the limit is %d", size, maxResultBytes)
	}
	return value, nil
}

func encode(result any) ([]byte, error) {
	if m, ok := result.(proto.Message); ok {
		return protojson.MarshalOptions{UseProtoNames: true}.Marshal(m)
	}
	return json.Marshal(result)
}

// quoteLargeIntegers replaces each whole number that a float64 could round with a
// string of its digits. It changes lists and objects in place.
func quoteLargeIntegers(v any, depth int) (any, error) {
	if depth > 2*pb.MaxDepth { // short of this, the server says what is too deep
		return nil, fmt.Errorf("it is nested more than %d deep", pb.MaxDepth)
	}
	switch v := v.(type) {
	case json.Number:
		if isLargeInteger(v.String()) {
			return v.String(), nil
		}
	case []any:
		for i, item := range v {
			quoted, err := quoteLargeIntegers(item, depth+1)
			if err != nil {
				return nil, err
			}
			v[i] = quoted
		}
	case map[string]any:
		for key, item := range v {
			quoted, err := quoteLargeIntegers(item, depth+1)
			if err != nil {
				return nil, err
			}
			v[key] = quoted
		}
	}
	return v, nil
}

func isLargeInteger(number string) bool {
	if strings.ContainsAny(number, ".eE") {
		return false
	}
	n, err := strconv.ParseInt(number, 10, 64)
	return err != nil || n > 1<<53 || n < -1<<53
}
