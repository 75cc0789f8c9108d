package origin

import (
	"fmt"
	"iter"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// maxTraced bounds the elements of a list whose origins a decision gives. Rules check all.
const maxTraced = 100

// Elements yields an argument's value or, if it is a list, each of its elements, with
// what to call it. An argument that is absent has no value to come from anywhere.
func Elements(argument string, v *structpb.Value) iter.Seq2[string, *structpb.Value] {
	return func(yield func(string, *structpb.Value) bool) {
		list := v.GetListValue()
		if list == nil && !jsonval.IsNull(v) {
			yield(argument, v)
		}
		for i, element := range list.GetValues() {
			if !yield(fmt.Sprintf("%s[%d]", argument, i), element) {
				return
			}
		}
	}
}

// ComesFrom returns a test of whether a value comes from one of the wanted places. It
// seeks a value that does only once.
func (f *Finder) ComesFrom(wanted []string) func(*structpb.Value) bool {
	accepted := map[any]bool{}
	return func(v *structpb.Value) bool {
		value := jsonval.StringOrNumber(v)
		if !accepted[value] {
			_, accepted[value] = f.locate(v, wanted)
		}
		return accepted[value]
	}
}

// Trace returns the origins of an argument. Of a long list it gives the first elements,
// and as many again that are not from a wanted place, since an approver must see those.
func (f *Finder) Trace(argument string, v *structpb.Value, wanted []string) []*pb.Origin {
	var origins []*pb.Origin
	isWanted := f.ComesFrom(wanted)
	for name, element := range Elements(argument, v) {
		if len(origins) == 2*maxTraced || len(origins) == maxTraced && wanted == nil {
			break
		}
		if len(origins) >= maxTraced && isWanted(element) {
			continue
		}
		origin := f.Of(element, wanted)
		origin.Argument = name
		origins = append(origins, origin)
	}
	return origins
}
