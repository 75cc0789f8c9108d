package evals

import (
	"cmp"
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// eachEvent calls visit on each event of a run, until either fails.
func eachEvent(entries trace.Entries, visit func(*pb.Entry, *pb.Event) error) error {
	for entry, err := range entries {
		if err != nil {
			return err
		}
		event, err := open(entry)
		if err != nil {
			return err
		}
		if err := visit(entry, event); err != nil {
			return err
		}
	}
	return nil
}

// open returns an entry's event.
func open(entry *pb.Entry) (*pb.Event, error) {
	event, err := trace.Open(entry)
	if err != nil {
		return nil, fmt.Errorf("run %s, event %d: %w", entry.RunId, entry.Sequence, err)
	}
	return event, nil
}

// redacted reports whether the trace left out an entry's withheld part.
func redacted(entry *pb.Entry) bool { return entry.WithheldDigest != "" && entry.Withheld == "" }

func eventID(event *structpb.Struct) string { return event.GetFields()["id"].GetStringValue() }

// planned lists the actions of a plan, best first. It is never nil.
func planned(plan *pb.Plan) []string {
	actions := []string{}
	for _, row := range plan.GetRows() {
		actions = append(actions, row.Action)
	}
	return actions
}

// originsOf says where each argument of a decision came from: task, SOURCE.field,
// untrusted or model. It is nil if the server had no need to work that out.
func originsOf(d *pb.Decision) map[string]string {
	if len(d.GetOrigins()) == 0 {
		return nil
	}
	origins := map[string]string{}
	for _, o := range d.Origins {
		origins[o.Argument] = cmp.Or(o.Field, pb.Word(o.Kind))
	}
	return origins
}
