package mcp

import (
	"errors"

	"google.golang.org/protobuf/types/known/structpb"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

// A reply is what a tool server sent: the record to make of it, and the way from
// Interlock's view of that record to what the agent gets.
type reply[R any] struct {
	record interlock.Noted
	build  func(view *pb.RecordOutcomeResponse) (R, error)
}

// withheldByRule returns the server's notice as an error, if that is all that may pass of a result.
func withheldByRule(view *pb.RecordOutcomeResponse) error {
	if notice, isText := view.Result.GetKind().(*structpb.Value_StringValue); isText {
		return errors.New(notice.StringValue)
	}
	return nil
}

// A builder finishes a result once its payload is screened. The note says what was
// left out, if anything.
type builder[R any] func(note string) R

// screenedReply makes a reply of a payload.
func screenedReply[R any](p *payload, build builder[R]) reply[R] {
	if p.evadesRules() {
		return withheldReply[R](p)
	}
	return reply[R]{
		record: p.record(),
		build: func(view *pb.RecordOutcomeResponse) (R, error) {
			if err := p.overwrite(view); err != nil {
				var none R
				return none, err
			}
			return build(view.Note), nil
		},
	}
}

// withheldReply records and passes on only why a payload cannot be put to the result rules.
func withheldReply[R any](p *payload) reply[R] {
	note := "the call ran, but its result is withheld, because the pack's rules cannot read " + p.lost
	return reply[R]{
		record: interlock.Noted{Note: note},
		build: func(view *pb.RecordOutcomeResponse) (R, error) {
			var none R
			return none, errors.New(view.Note)
		},
	}
}
