package policy

import (
	"errors"

	"example.com/interlock/policy/internal/evidence"
	pb "example.com/interlock/proto/interlock/v1"
)

// An Error is a call that could not be decided. It changed nothing, and its
// text holds nothing withheld.
type Error struct {
	Code        string // such as interlockv1.CodeLimitExceeded
	Field       string // of the request, if one is at fault
	Message     string
	Size, Limit int // with CodeLimitExceeded
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}

func invalid(field, message string) *Error {
	return &Error{Code: pb.CodeRequestInvalid, Field: field, Message: message}
}

// inField makes a limit that was passed into an Error about a field of the request.
func inField(field string, err error) error {
	limit, ok := errors.AsType[*evidence.LimitError](err)
	if !ok {
		return err
	}
	return &Error{
		Code:    pb.CodeLimitExceeded,
		Field:   field,
		Message: limit.Error(),
		Size:    limit.Size,
		Limit:   limit.Limit,
	}
}

// checkLength returns an error if the text of a field is longer than limit.
func checkLength(field, text string, limit int) error {
	if len(text) > limit {
		return inField(field, &evidence.LimitError{Unit: "bytes", Size: len(text), Limit: limit})
	}
	return nil
}

func checkNote(note string) error { return checkLength("note", note, pb.MaxNoteBytes) }
