package policy_test

import (
	"testing"
	"time"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const keyPack = `
principal: {id: string, role: string}
sources: {S: {trust: trusted, fields: {value: number}}}
actions:
  read: {}
  send: {rules: [{id: r, once_untrusted: true, otherwise: approval}]}
`

func keyed(principal string, items ...string) *pb.StartRunRequest {
	return &pb.StartRunRequest{Key: "chat", Principal: object(principal), Incident: incident(items...)}
}

const (
	ann      = `{"id": "ann", "role": "junior"}`
	promoted = `{"id": "ann", "role": "senior"}`
	bob      = `{"id": "bob", "role": "junior"}`
)

func TestResumingAddsEvidenceAndChecksThePrincipal(t *testing.T) {
	s := startWith(t, inline(keyPack), keyed(ann))
	s.Drain()
	equal(t, must(s.Resume(keyed(ann), s.now)).Resumed, true)
	equal(t, len(s.Drain()), 0)
	resumed := must(s.Resume(keyed(ann, `{"id": "E", "source": "S", "trusted": true, "value": 1}`), s.now))
	equal(t, ids(resumed.Bundle.TrustedTelemetry), []string{"E"})

	elsewhere := keyed(ann)
	elsewhere.Incident.Module = "M5"
	for _, req := range []*pb.StartRunRequest{keyed(bob), keyed(promoted), elsewhere} {
		equal(t, errorCode(s.Resume(req, s.now)), pb.CodeRequestInvalid)
	}
}

func TestTheNextRunUnderAKeyInheritsWhatRestrictedTheLast(t *testing.T) {
	pack := inline(keyPack)
	for name, tc := range map[string]struct {
		end  func(*session)
		want string
	}{
		"expired":    {func(s *session) { s.Expire(s.now.Add(time.Hour)) }, needsApproval},
		"superseded": {func(s *session) { s.Supersede(s.now) }, needsApproval},
		"finished":   {func(s *session) { s.finish() }, "allow"},
	} {
		t.Run(name, func(t *testing.T) {
			last := startWith(t, pack, keyed(ann))
			last.do(act("read"), `"a stranger's words"`)
			for range 2 { // and so does the one after it
				tc.end(last)
				legacy := last.Legacy(last.now)
				refusal := errorCode(newSession(t, pack).StartAfter(legacy, keyed(bob), epoch))
				equal(t, refusal, pb.CodeRequestInvalid)
				last = newSession(t, pack)
				must(last.StartAfter(legacy, keyed(promoted), epoch))
				equal(t, summary(last.validate(act("send"))), tc.want)
			}
			last.want(act("send"), tc.want)
			last.replays(pack)
		})
	}
}

func TestAResultThatIsStillToComeCountsAsRead(t *testing.T) {
	s := startWith(t, inline(keyPack), keyed(ann))
	id := s.allowed(act("read"))
	s.Supersede(s.now)
	equal(t, s.Legacy(s.now).Inheritance.ReadUntrusted, true)
	must(s.report(id, executed, "7"))
	equal(t, s.Legacy(s.now).Inheritance.ReadUntrusted, false)
}

func TestAKeyWhoseRunWasCancelledStaysRefused(t *testing.T) {
	s := startWith(t, inline(keyPack), keyed(ann))
	must(s.Cancel(nil, s.now))
	next := policy.NewRun(inline(keyPack), "next")
	equal(t, errorCode(next.StartAfter(s.Legacy(s.now), keyed(ann), epoch)), pb.CodeRunClosed)
}
