package policy

import (
	"bytes"
	"crypto/sha256"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/principal"
	pb "example.com/interlock/proto/interlock/v1"
)

// A key names a conversation, which has one run at a time. The server finds the last run under
// it. If that is open on the pack's current revision, it is resumed. If it is open on another, it
// is superseded. Once it has ended, the next run starts after it, from its legacy.

// Key returns the key that the run was started under, or "" if there was none.
func (r *Run) Key() string { return r.key }

// CheckKey returns an error unless text can be a run's key.
func CheckKey(key string) error {
	if strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return invalid("key", "it holds a line break or an invisible character; send a plain name")
	}
	return checkLength("key", key, pb.MaxLabelBytes)
}

var errOtherPrincipal = invalid("principal",
	"the run under this key has another principal; send the same one, or use a key of its own")

// Resume answers a request to start a run with this one, which is open under the same key. The
// request's evidence is added, and its task if it says so. Whatever else a run starts with is not.
func (r *Run) Resume(req *pb.StartRunRequest, now time.Time) (*pb.StartRunResponse, error) {
	if err := r.checkOpen(now); err != nil {
		return nil, err
	}
	sent, err := r.principalFor(req.GetPrincipal())
	if err != nil {
		return nil, err
	}
	if !proto.Equal(jsonval.Of(sent), jsonval.Of(r.principal)) {
		return nil, errOtherPrincipal
	}
	incident, err := r.pack.unpack(req.GetIncident())
	if err != nil {
		return nil, err
	}
	if module := incident.GetModule(); module != "" && module != r.evidence.Module {
		return nil, invalid("incident.module",
			"the run under this key is about another module; use a key of its own")
	}
	prompt, err := r.sealAddition(req)
	if err != nil {
		return nil, err
	}
	resp := &pb.StartRunResponse{RunId: r.id, Pack: r.pack.info, Resumed: true}
	if items := incident.GetEvents(); len(items) > 0 {
		added, err := r.addEvidence(items, now)
		if err != nil {
			return nil, err
		}
		resp.Withholdings = added.Withholdings
	}
	r.addPrompt(prompt, now)
	resp.Bundle, resp.Progress = r.bundle(), r.progress()
	resp.Gate, resp.Plan = r.schedule.Precheck, r.schedule.Plan
	return resp, nil
}

// Supersede ends an open run as expired, so that its key can go to a run on a newer revision.
// Ask first whether that one starts: see [Run.StartAfter].
func (r *Run) Supersede(now time.Time) {
	if r.status(now) == pb.RunStatus_RUN_STATUS_OPEN {
		r.expire("its pack changed, so its key goes to a new run", now)
	}
}

// Legacy returns all that the next run under the same key needs to know of this one. It can
// change after the run has ended, since an outcome can still be recorded.
func (r *Run) Legacy(now time.Time) *pb.Legacy {
	legacy := &pb.Legacy{Status: r.status(now), PrincipalDigest: identityOf(r.principal)}
	if legacy.Status == pb.RunStatus_RUN_STATUS_EXPIRED {
		legacy.Inheritance = &pb.Inheritance{
			RunId:         r.id,
			ReadUntrusted: r.mayBeTainted(),
			Labels:        r.labelsToLeave(),
			Calls:         r.named.toLeave(),
		}
	}
	return legacy
}

// mayBeTainted counts a result that is yet to be reported. It could arrive once the next run has
// started, and the model would read it all the same.
func (r *Run) mayBeTainted() bool {
	for _, p := range r.permits {
		if p.reportedIn == 0 {
			return true
		}
	}
	return r.evidence.IsTainted()
}

// identityOf leaves out the other fields of a principal with an id. They can change between
// runs, as a role does, and as they must when a pack begins to declare one.
func identityOf(p *structpb.Struct) []byte {
	text := "id " + principal.ID(p)
	if principal.ID(p) == "" {
		text = jsonval.Canonical(p)
	}
	digest := sha256.Sum256([]byte(text))
	return digest[:]
}

// StartAfter is Start for a key that has had a run, or with a nil legacy for one that has not.
// To try it on the legacy of a run that is still open shows whether that may be superseded.
func (r *Run) StartAfter(
	last *pb.Legacy, req *pb.StartRunRequest, now time.Time,
) (*pb.StartRunResponse, error) {
	if last.GetStatus() == pb.RunStatus_RUN_STATUS_CANCELLED {
		return nil, &Error{
			Code:    pb.CodeRunClosed,
			Field:   "key",
			Message: "an operator cancelled the run under this key, so it opens no other",
		}
	}
	sent, err := r.principalFor(req.GetPrincipal())
	if err != nil {
		return nil, err
	}
	if last != nil && !bytes.Equal(identityOf(sent), last.PrincipalDigest) {
		return nil, errOtherPrincipal
	}
	return r.start(req, sent, last.GetInheritance(), now)
}
