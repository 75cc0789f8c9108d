package policy

import (
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/principal"
	pb "example.com/interlock/proto/interlock/v1"
)

// PrincipalID returns the id of whom the run's agent acts for, or "" if it has none.
func (r *Run) PrincipalID() string { return principal.ID(r.principal) }

// readPrincipal returns what a run keeps of the principal that a request sent. One that comes
// from a record may have fields that only another pack declares.
func (p *Pack) readPrincipal(sent *structpb.Struct, isRecorded bool) (*structpb.Struct, error) {
	const field = "principal"
	if sent != nil {
		size, err := jsonval.Measure(sent)
		if err != nil {
			return nil, invalid(field, "it "+err.Error())
		}
		if size > pb.MaxPrincipalBytes {
			tooLarge := &evidence.LimitError{Unit: "bytes", Size: size, Limit: pb.MaxPrincipalBytes}
			return nil, inField(field, tooLarge)
		}
	}
	kept, fault := p.principal.Read(sent, isRecorded)
	if fault != nil {
		return nil, invalid(fault.Field, fault.Message)
	}
	return kept, nil
}
