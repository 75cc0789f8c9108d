package policy_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// shadowOf is the summary of what enforcing would have said, or "" if that is no different.
func shadowOf(resp *pb.AuthorizeResponse) string {
	if resp.ShadowVerdict == pb.Verdict_VERDICT_UNSPECIFIED {
		return ""
	}
	return summary(&pb.Decision{Verdict: resp.ShadowVerdict, Reasons: resp.ShadowReasons})
}

const shadowPack = `
mode: shadow
limits: {sums: {total: 100}}
actions:
  pay:
    parameters: {properties: {amount: {type: number}}}
    rules: [{id: total, argument: amount, adds_to: total}]
  wire:
    parameters: {properties: {amount: {type: number}}}
    rules:
      - {id: cap, require: args.amount <= 10, mode: enforce}
      - {id: even, require: args.amount % 2 == 0}
  drop: {needs: [approval]}
`

func TestAShadowPackAllowsAndSaysWhatItWouldHaveDone(t *testing.T) {
	pack := inline(shadowPack)
	s := start(t, pack)
	for _, tc := range []struct{ proposal, verdict, shadow string }{
		{payOf(100), "allow", ""},
		{payOf(1), "allow", "deny SUM_LIMIT"},
		{payOf(0), "allow", "deny SUM_LIMIT"}, // what was let through has been counted
		{act("drop"), "allow", needsApproval},
		{act("forgotten"), "allow", "deny ACTION_UNKNOWN"},
		{`{"action": "pay", "arguments": {"x": 1}}`, "allow", "deny ARGUMENTS_INVALID"},
		{`{"action": "wire", "arguments": {"amount": 1}}`, "allow", "deny RULE_FAILED"},
		{`{"action": "wire", "arguments": {"amount": 11}}`, "deny RULE_FAILED", ""},
		{`{"action": "wire", "arguments": {"amount": 12, "x": 1}}`, "deny ARGUMENTS_INVALID", ""},
		{act("not a name"), "deny ACTION_UNKNOWN", ""},
	} {
		resp := s.want(tc.proposal, tc.verdict)
		equal(t, shadowOf(resp), tc.shadow)
		equal(t, resp.ApprovalId, "")
	}
	equal(t, len(s.Pending(s.now)), 0)
	equal(t, summary(s.say("no JSON")), "deny REPLY_MALFORMED")
	s.spend(payOf(1), "run-a99", "deny APPROVAL_UNKNOWN")
	equal(t, s.do(act("forgotten"), `"`+hostile+`"`).Result.GetStringValue(), pb.Quarantined)
	s.finish()
	s.want(payOf(1), "deny RUN_CLOSED")
	s.replays(pack)
}

func TestAnEnforcedSharedRuleReachesAnActionThatAShadowPackForgot(t *testing.T) {
	s := start(t, inline(shadowPack+`rules: [{id: r, require: '!action.startsWith("rm")', mode: enforce}]`))
	s.want(act("rm_rf"), "deny RULE_FAILED")
	s.allowed(act("ls"))
}

func TestAShadowRuleChangesNoVerdict(t *testing.T) {
	pack := inline(`
limits: {sums: {total: 5}}
actions:
  pay:
    parameters: {properties: {amount: {type: number}}}
    rules:
      - {id: large, require: args.amount <= 50, otherwise: approval}
      - {id: total, argument: amount, adds_to: total, mode: shadow}
`)
	s := start(t, pack)
	asked := s.want(payOf(60), needsApproval)
	equal(t, shadowOf(asked), "deny SUM_LIMIT")
	must(s.resolve(asked.ApprovalId, true))
	equal(t, shadowOf(s.spend(payOf(60), asked.ApprovalId, "allow")), "deny SUM_LIMIT")
	s.spend(payOf(60), asked.ApprovalId, "deny APPROVAL_SPENT")

	oneCall := newSession(t, pack)
	equal(t, oneCall.StartFor(policy.OneCall{}, epoch), nil)
	equal(t, shadowOf(oneCall.want(payOf(1), "allow")), "deny RUN_REQUIRED")
}

func TestATestCanEnforceAShadowPack(t *testing.T) {
	enforced := &pb.StartRunRequest{Test: true, Setup: &pb.TestSetup{Enforce: true}}
	s := startWith(t, inline(shadowPack), enforced)
	equal(t, shadowOf(s.want(payOf(101), "deny SUM_LIMIT")), "")
}

// Whatever rules are put in shadow mode, the verdict is that of the pack without them, and
// the shadow verdict that of the pack with all of them enforced.
func TestPropertyShadowChangesVerdictsOnly(t *testing.T) {
	rules := []string{
		`require: args.amount <= 3`,
		`require: args.amount != 2, otherwise: approval`,
		`require: 1 / args.amount > 0`,
		`argument: amount, adds_to: total`,
		`argument: amount, from: [task], otherwise: approval`,
		`once_untrusted: true, otherwise: approval`,
	}
	rapid.Check(t, func(t *rapid.T) {
		var mixed, enforced, all []string
		for i, text := range rules {
			rule := "{id: r" + long(i) + ", " + text
			switch oneOf(t, "absent", "enforce", "shadow") {
			case "enforce":
				mixed, all = append(mixed, rule+"}"), append(all, rule+"}")
				enforced = append(enforced, rule+"}")
			case "shadow":
				mixed, all = append(mixed, rule+", mode: shadow}"), append(all, rule+"}")
			}
		}
		proposal, isOneCall := payOf(oneOf(t, 0., 1, 2, 4, 6)), oneOf(t, false, true)
		ask := func(rules []string) *pb.AuthorizeResponse {
			s := newSession(t, inline("limits: {sums: {total: 5}}\nactions: {pay: {"+
				"parameters: {properties: {amount: {type: number}}}, "+
				"rules: ["+strings.Join(rules, ", ")+"]}}"))
			if isOneCall {
				equal(t, s.StartFor(policy.OneCall{}, epoch), nil)
			} else {
				must(s.Start(&pb.StartRunRequest{Task: "pay 1"}, epoch))
			}
			return s.ask(proposal, "")
		}
		got, enforcing := ask(mixed), ask(all)
		equal(t, summary(got), summary(ask(enforced)))
		if got.Verdict == enforcing.Verdict {
			equal(t, shadowOf(got), "")
		} else {
			equal(t, shadowOf(got), summary(enforcing))
		}
	})
}
