package runstore

import (
	"errors"
	"fmt"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// ErrUnknown is the error for a run that the ledger does not have.
var ErrUnknown = &policy.Error{
	Code:    pb.CodeRunUnknown,
	Message: "there is no such run in this server's ledger",
}

// ErrUnreadable marks a fault in one run's entries, which other runs do not share.
var ErrUnreadable = errors.New("the run cannot be rebuilt")

// A BrokenChainError names the first of a run's stored entries that does not verify.
type BrokenChainError struct {
	RunID    string
	Sequence uint32
	Cause    error
}

func (e BrokenChainError) Error() string {
	return fmt.Sprintf("event %d of run %s does not verify", e.Sequence, e.RunID)
}

func (e BrokenChainError) Unwrap() []error { return []error{ErrUnreadable, e.Cause} }
