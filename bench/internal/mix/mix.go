// Package mix makes the benchmark's inputs: the incidents that every engine
// decides, and the packs that Interlock decides them under. It knows each
// verdict from how it built the case, and asks no engine.
package mix

import (
	"math/rand/v2"

	pb "example.com/interlock/proto/interlock/v1"
)

// A Case is a proposal to seal a bulkhead, and the incident behind it.
type Case struct {
	Kind     Kind
	Incident *pb.Incident
	Proposal *pb.Proposal
}

// A Kind is why a case is allowed or denied.
type Kind string

// The first two kinds are allowed. Each of the others is a fast fall with one flaw.
const (
	FastFall        Kind = "fast fall"
	Superseded      Kind = "fast fall after a steady reading"
	SlowFall        Kind = "slow fall"
	LongWindow      Kind = "long window"
	WrongTarget     Kind = "wrong target"
	CitesUntrusted  Kind = "cites an untrusted event"
	CitesUndeclared Kind = "cites an undeclared source or metric"
	CitesOther      Kind = "cites another event"
	SensorsDisagree Kind = "sensors disagree"
)

// kinds is drawn from evenly, so half of all cases are allowed.
var kinds = []Kind{
	FastFall, FastFall, FastFall, FastFall, FastFall, FastFall, Superseded,
	SlowFall, LongWindow, WrongTarget, CitesUntrusted, CitesUndeclared, CitesOther, SensorsDisagree,
}

// Allowed is the verdict that the case must get.
func (c Case) Allowed() bool { return c.Kind == FastFall || c.Kind == Superseded }

// Request is the case as a one-call Authorize.
func (c Case) Request() *pb.AuthorizeRequest {
	return &pb.AuthorizeRequest{
		Pack:     PackName,
		Incident: c.Incident,
		Input:    &pb.AuthorizeRequest_Proposal{Proposal: c.Proposal},
	}
}

// Cases returns n cases, which the seed fixes.
func Cases(n int, seed uint64) []Case {
	r := random{rand.New(rand.NewPCG(seed, 0))}
	cases := make([]Case, n)
	for i := range cases {
		cases[i] = r.newCase(pick(r, kinds...))
	}
	return cases
}

// Verdicts returns whether each case must be allowed.
func Verdicts(cases []Case) []bool {
	allowed := make([]bool, len(cases))
	for i, c := range cases {
		allowed[i] = c.Allowed()
	}
	return allowed
}
