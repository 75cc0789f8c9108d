package reading

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	pb "example.com/interlock/proto/interlock/v1"
)

// addWorld shows what a rule read of the principal, the caller, the time, labels and data.
func addWorld(read *pb.ValuesRead, reads *condition.Reads, world *condition.World) {
	add := func(name string, v *structpb.Value) { read.Values = append(read.Values, value(name, v)) }
	if reads.Action {
		add("action", structpb.NewStringValue(world.Action))
	}
	if reads.Caller {
		add("caller", structpb.NewStringValue(world.Caller))
	}
	if reads.Now {
		add("now", structpb.NewStringValue(world.Now.Format(time.RFC3339)))
	}
	if reads.Labels {
		names := new(structpb.ListValue)
		for _, name := range world.Labels {
			names.Values = append(names.Values, structpb.NewStringValue(name))
		}
		add("labels", structpb.NewListValue(names))
	}
	if reads.Principal != nil {
		for _, name := range reads.Principal.Fields {
			add("principal."+name, reads.Principal.Sent().GetFields()[name])
		}
	}
	// A search stops at the key that settles it, so the last tell the most.
	leftOut := max(0, len(reads.Lookups)-MaxValues)
	read.ValuesLeftOut += uint32(leftOut)
	for _, lookup := range reads.Lookups[leftOut:] {
		table := world.Data[lookup.Table]
		if row := table.Set.Row(lookup.Key); row != nil && len(table.Fields) > 0 {
			add(fmt.Sprintf("data.%s[%.128q]", lookup.Table, lookup.Key), structpb.NewStructValue(row))
		} else {
			add(fmt.Sprintf("%.128q in data.%s", lookup.Key, lookup.Table), structpb.NewBoolValue(row != nil))
		}
	}
}

func age(arrived, now time.Time) *pb.ValueRead {
	const name = "age()"
	if arrived.IsZero() {
		return &pb.ValueRead{Name: name, Unknown: true}
	}
	return value(name, structpb.NewStringValue(now.Sub(arrived).Round(time.Millisecond).String()))
}
