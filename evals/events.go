package evals

import (
	"cmp"
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/recorded"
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

// open returns an entry's event. If the trace left out the events that were
// rejected, it puts stand-ins in their place: the model was shown their ids, and
// a rule may ask whether it has read anything untrusted.
func open(entry *pb.Entry) (*pb.Event, error) {
	event, err := trace.Open(entry)
	if err != nil {
		return nil, fmt.Errorf("run %s, event %d: %w", entry.RunId, entry.Sequence, err)
	}
	if rejected := recorded.Added(event).GetRejectedEventIds(); redacted(entry) && rejected != nil {
		event.Withheld = &pb.Withheld{Events: recorded.SentEvents(event)}
		for _, id := range rejected {
			event.Withheld.Events = append(event.Withheld.Events, standIn(id))
		}
	}
	return event, nil
}

// redacted reports whether the trace left out an entry's withheld part.
func redacted(entry *pb.Entry) bool { return entry.WithheldDigest != "" && entry.Withheld == "" }

// standIn is an event that no policy trusts, and that says nothing but its id.
func standIn(id string) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{"id": structpb.NewStringValue(id), "trusted": structpb.NewBoolValue(false)}}
}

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
