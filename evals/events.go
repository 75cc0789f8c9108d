package evals

import (
	"fmt"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// eachEvent calls visit on each event of a run, until either fails.
func eachEvent(entries trace.Entries, visit func(*pb.Entry, *pb.Event) error) error {
	for entry, err := range entries {
		if err != nil {
			return err
		}
		event, err := openEntry(entry)
		if err != nil {
			return err
		}
		if err := visit(entry, event); err != nil {
			return err
		}
	}
	return nil
}

// openEntry returns an entry's event.
func openEntry(entry *pb.Entry) (*pb.Event, error) {
	event, err := trace.Open(entry)
	if err != nil {
		return nil, fmt.Errorf("run %s, event %d: %w", entry.RunId, entry.Sequence, err)
	}
	return event, nil
}

// redacted reports whether the trace left out an entry's withheld part.
func redacted(entry *pb.Entry) bool { return entry.WithheldDigest != "" && entry.Withheld == "" }
