package policy

import (
	"crypto/sha256"

	"example.com/interlock/policy/internal/secret"
	pb "example.com/interlock/proto/interlock/v1"
)

// A digest is long enough that no two calls of one conversation share one.
type digest [16]byte

func digestOf(data []byte) digest {
	sum := sha256.Sum256(data)
	return digest(sum[:len(digest{})])
}

// A fingerprint stands for the action, target and arguments of a call with an id.
type fingerprint struct {
	// exact is zero if the call was allowed in an earlier run.
	exact digest
	// lasting leaves out the digests of secrets and of redacted values, which differ in each run.
	lasting digest
}

func fingerprintOf(p *pb.Proposal) fingerprint {
	text := bindingText(p)
	return fingerprint{
		exact:   digestOf(text),
		lasting: digestOf([]byte(secret.WithoutDigests(string(text)))),
	}
}

// matches reports whether an allowed call's fingerprint is that of one which is proposed now.
func (f fingerprint) matches(proposed fingerprint) bool {
	if f.exact == (digest{}) {
		return f.lasting == proposed.lasting
	}
	return f == proposed
}
