package engine

import (
	"testing"

	effectv1 "github.com/cerbos/cerbos/api/genpb/cerbos/effect/v1"
	responsev1 "github.com/cerbos/cerbos/api/genpb/cerbos/response/v1"
	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

// Half of the mix is denied, so a reply with no verdict must not pass for a denial.
func TestOnlyAVerdictIsReadAsOne(t *testing.T) {
	wire := func(m proto.Message) []byte {
		encoded, err := proto.Marshal(m)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	verdict := func(v pb.Verdict) []byte {
		return wire(&pb.AuthorizeResponse{Verdict: v, RunId: "run"})
	}
	effect := func(e effectv1.Effect) []byte {
		result := &responsev1.CheckResourcesResponse_ResultEntry{
			Resource: &responsev1.CheckResourcesResponse_ResultEntry_Resource{
				Id:   "INC-1",
				Kind: "incident",
			},
			Actions: map[string]effectv1.Effect{"SEAL_BULKHEAD": e},
		}
		return wire(&responsev1.CheckResourcesResponse{
			RequestId: "1",
			Results:   []*responsev1.CheckResourcesResponse_ResultEntry{result},
		})
	}
	for name, c := range map[string]struct {
		read                 func([]byte) (bool, error)
		allow, deny, neither []byte
	}{
		"Interlock": {
			read:    interlockVerdict,
			allow:   verdict(pb.Verdict_VERDICT_ALLOW),
			deny:    verdict(pb.Verdict_VERDICT_DENY),
			neither: verdict(pb.Verdict_VERDICT_NEEDS_APPROVAL),
		},
		"Cerbos": {
			read:    cerbosVerdict,
			allow:   effect(effectv1.Effect_EFFECT_ALLOW),
			deny:    effect(effectv1.Effect_EFFECT_DENY),
			neither: effect(effectv1.Effect_EFFECT_NO_MATCH),
		},
		"OPA": {
			read:    opaVerdict,
			allow:   []byte(`{"result":true}`),
			deny:    []byte(`{"result":false}`),
			neither: []byte(`{"decision_id":"1"}`),
		},
	} {
		for want, reply := range map[bool][]byte{true: c.allow, false: c.deny} {
			if got, err := c.read(reply); got != want || err != nil {
				t.Errorf("%s: %q is read as %t, %v", name, reply, got, err)
			}
		}
		for _, reply := range [][]byte{c.neither, c.deny[:1], nil} {
			if _, err := c.read(reply); err == nil {
				t.Errorf("%s: %q is read as a verdict", name, reply)
			}
		}
	}
}
