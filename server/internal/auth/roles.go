package auth

import (
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// Roles is a set of roles. The zero value lets nobody in.
type Roles uint8

// The sets of roles that a call can need.
const (
	Agents    Roles = 1 << pb.Role_ROLE_AGENT
	Operators Roles = 1 << pb.Role_ROLE_OPERATOR
	Auditors  Roles = 1 << pb.Role_ROLE_AUDITOR

	Actors    = Agents | Operators
	Overseers = Operators | Auditors
	Everyone  = Agents | Operators | Auditors
)

// Require returns an error, which says what was tried, unless c has one of the roles.
func (c *Caller) Require(who Roles, what string) error {
	switch {
	case who&(1<<c.Role) != 0:
		return nil
	case who == Actors:
		return &policy.Error{
			Code:    pb.CodeTokenReadOnly,
			Message: "an auditor changes nothing, so it may not " + what,
		}
	case who == Overseers:
		return &policy.Error{
			Code:    pb.CodeOperatorRequired,
			Message: "only an operator or an auditor may " + what,
		}
	}
	return &policy.Error{Code: pb.CodeOperatorRequired, Message: "only an operator may " + what}
}
