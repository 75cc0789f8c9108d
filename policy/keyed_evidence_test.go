package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const keyedOrders = `
sources:
  ORDERS: {trust: trusted, key: [order], fields: {order: string, disputed: boolean, "tags?": [string]}}
actions:
  read: {result: ORDERS}
  refund:
    parameters: &order {properties: {order: {type: string}}, required: [order]}
    rules: [{id: r, require: 'latest.exists(e, e.order == args.order && !e.disputed)'}]
  ship:
    parameters: *order
    rules: [{id: r, require: '!latest.exists(e, e.order == args.order && e.disputed)'}]
`

func keyedOrder(id, order, disputed string) string {
	const format = `{"id": %q, "source": "ORDERS", "trusted": true, "order": %s, "disputed": %s}`
	return fmt.Sprintf(format, id, order, disputed)
}

func onOrder(action, order string) string {
	return fmt.Sprintf(`{"action": %q, "arguments": {"order": %q}}`, action, order)
}

// wantOrders checks what both kinds of rule make of each order.
func (s *session) wantOrders(want string, orders ...string) {
	s.t.Helper()
	for _, order := range orders {
		s.want(onOrder("refund", order), want)
		s.want(onOrder("ship", order), want)
	}
}

// replaysVerdicts checks that the run's decisions come out the same from its record, with
// and without the withheld parts. It returns the record.
func (s *session) replaysVerdicts(pack *policy.Pack) []*pb.Event {
	s.t.Helper()
	events := s.Drain()
	whole, shown := policy.NewRun(pack, "run"), policy.NewRun(pack, "run")
	for _, e := range events {
		want := summary(e.GetDecision())
		equal(s.t, summary(must(whole.Replay(proto.CloneOf(e), s.now)).GetDecision()), want)
		equal(s.t, summary(must(shown.Replay(&pb.Event{Body: e.Body}, s.now)).GetDecision()), want)
	}
	return events
}

const unreadable = "deny CONDITION_ERROR"

func TestLatestKeepsAnEventForEachKey(t *testing.T) {
	s := start(t, inline(keyedOrders), keyedOrder("1", `"a"`, "true"), keyedOrder("2", `"b"`, "false"))
	s.wantOrders("deny RULE_FAILED", "a")
	s.wantOrders("allow", "b")
	s.add(keyedOrder("3", `"a"`, "false"), keyedOrder("4", `"b"`, "true"))
	s.wantOrders("allow", "a")
	s.wantOrders("deny RULE_FAILED", "b")
	s.replays(inline(keyedOrders))
}

func TestARejectedUpdateLeavesUnknownTheKeysThatItCouldBeFor(t *testing.T) {
	badA, noKey := keyedOrder("X", `"a"`, `"yes"`), keyedOrder("Y", "null", "true")
	goodB := keyedOrder("Z", `"b"`, "false")
	tooLarge := edit(badA, `"yes"`, `true, "tags": ["`+hugeText+`"]`)
	for name, c := range map[string]struct {
		sent           []string
		unknown, known string
	}{
		"a mistyped value":         {[]string{badA}, "a", "b c"},
		"too large to keep":        {[]string{tooLarge}, "a", "b c"},
		"past the quota":           {[]string{`{}`, badA}, "a", "b c"},
		"a key that never came":    {[]string{edit(badA, `"a"`, `"d"`)}, "", "a b c"},
		"no key":                   {[]string{noKey}, "a b c", ""},
		"a mistyped key":           {[]string{keyedOrder("Y", "7", "true")}, "a b c", ""},
		"no key, after a good":     {[]string{goodB, noKey}, "a b c", ""},
		"no key, before a good":    {[]string{noKey, goodB}, "a c", "b"},
		"no key, around a good":    {[]string{`{}`, noKey, goodB, noKey}, "a b c", ""},
		"no key, between two":      {[]string{keyedOrder("W", `"d"`, "false"), noKey, goodB}, "a c d", "b"},
		"a good one after its own": {[]string{badA, keyedOrder("W", `"a"`, "false")}, "", "a b c"},
	} {
		for _, ids := range []string{"", "ids: digest, "} {
			t.Run(ids+name, func(t *testing.T) {
				pack := inline(edit(keyedOrders, "key:", ids+"key:") + "limits: {untrusted_events: 1}")
				s := start(t, pack)
				for _, order := range []string{"a", "b", "c"} {
					s.do(act("read"), keyedOrder(order, `"`+order+`"`, "false"))
				}
				result := strings.Join(c.sent, ",")
				s.do(act("read"), "["+edit(result, `{}`, `{"trusted": false}`)+"]")
				s.wantOrders(unreadable, strings.Fields(c.unknown)...)
				s.wantOrders("allow", strings.Fields(c.known)...)
				s.do(act("read"), keyedOrder("again", `"a"`, "false"))
				s.wantOrders("allow", "a")
				if strings.Contains(c.unknown, "c") {
					s.wantOrders(unreadable, "c")
				}
				s.replaysVerdicts(pack)
			})
		}
	}
}

func TestALostResultLeavesEveryKeyUnknown(t *testing.T) {
	s := start(t, inline(keyedOrders), keyedOrder("1", `"a"`, "false"), keyedOrder("2", `"b"`, "false"))
	lost := &pb.RecordOutcomeRequest{DecisionId: s.allowed(act("read")), Outcome: executed, Note: "too large"}
	must(s.RecordOutcome(lost, s.now))
	s.wantOrders(unreadable, "a", "b", "never seen")
	s.add(keyedOrder("3", `"a"`, "false"))
	s.wantOrders("allow", "a")
	s.wantOrders(unreadable, "b")
	s.replays(inline(keyedOrders))
}

func TestCitingOneKeyDoesNotHideThatItIsUnknown(t *testing.T) {
	s := start(t, inline(keyedOrders+`  close: {needs: [runbook]}
runbooks: [{id: RB, when: 'latest.exists(e, !e.disputed)', allowed_actions: [close]}]`),
		keyedOrder("1", `"a"`, "false"), keyedOrder("2", `"b"`, "false"), keyedOrder("3", `"a"`, "7"))
	s.want(`{"action": "close", "runbook_id": "RB", "evidence_ids": ["1"]}`, unreadable)
	s.want(`{"action": "close", "runbook_id": "RB", "evidence_ids": ["2"]}`, "allow")
}

func TestAKeyThatTheScreenFlagsIsWithheldAndStillDecides(t *testing.T) {
	key := `"` + hostile + `"`
	s := start(t, inline(keyedOrders), keyedOrder("1", key, "false"), keyedOrder("2", `"b"`, "false"))
	s.add(keyedOrder("3", key, "7"))
	s.wantOrders(unreadable, hostile)
	s.wantOrders("allow", "b")
	update := s.Drain()[1]
	hides(t, update.GetEvidence(), hostile)
	equal(t, update.GetEvidence().UnknownFacts[0].Key.AsMap(), map[string]any{"order": pb.Quarantined})
}

// A model could otherwise keep an order's old state by passing its number as a secret.
func TestAnUpdateWhoseKeyRepeatsASecretCouldBeForAnyKey(t *testing.T) {
	pack := inline(keyedOrders + `  login: {parameters: {properties: {pin: {type: string}}}, secrets: [pin]}
  pay: {rules: [{id: r, require: 'latest.exists(e, e.order == "order-739184265" && !e.disputed)'}]}`)
	s := start(t, pack, keyedOrder("1", `"order-739184265"`, "false"))
	s.allowed(`{"action": "login", "arguments": {"pin": "739184265"}}`)
	s.want(act("pay"), "allow")
	s.add(keyedOrder("2", `"order-739184265"`, "true"))
	s.want(act("pay"), unreadable)
	s.replaysVerdicts(pack)
}

func TestAKeyWithinAnObjectLeavesItsOtherMembersUnknown(t *testing.T) {
	pack := inline(`
sources:
  S: {trust: trusted, key: [at.host, at.port], fields: {at: {host: string, port: number, zone: string}}}
actions:
  first: {rules: [{id: r, require: '!latest.exists(e, e.at.port == 1 && e.at.zone == "x")'}]}
  second: {rules: [{id: r, require: '!latest.exists(e, e.at.port == 2 && e.at.zone == "x")'}]}
  zoned: {rules: [{id: r, require: 'latest.all(e, has(e.at.zone))'}]}
  same: {rules: [{id: r, require: 'latest.all(e, e.at == e.at)'}]}`)
	const format = `{"id": %q, "source": "S", "trusted": true, "at": {"host": "h", "port": %d, "zone": %s}}`
	s := start(t, pack, fmt.Sprintf(format, "A", 1, `"y"`), fmt.Sprintf(format, "B", 2, `"y"`))
	s.want(act("same"), "allow")
	s.add(fmt.Sprintf(format, "C", 1, "7"))
	s.want(act("first"), unreadable)
	s.want(act("second"), "allow")
	s.want(act("zoned"), unreadable)
	s.want(act("same"), unreadable)
	s.replaysVerdicts(pack)
}

func TestAKeyIsMadeOfRequiredVouchedPlainValues(t *testing.T) {
	const text = `format: 1
name: p
actions: {a: {}}
sources:
  S:
    trust: trusted
    key: [KEY]
    fields: {n: number, o: "string?", t: text, s: secret, l: [string], "m?": {x: string}, b: {x: string}}
`
	for key, why := range map[string]string{
		"o":   "it is optional",
		"t":   "it is free text",
		"s":   "it is a secret",
		"l":   "it is a list",
		"b":   "it is an object",
		"m.x": "it is within a list or an optional object",
		"b.y": "it declares no such value",
		"id":  "only declared fields can",
	} {
		_, err := compileText(edit(text, "KEY", key))
		want := fmt.Sprintf("policy.yaml:7:11: source S: %q cannot be in its key: %s", key, why)
		if !errorSays(err, want) || !errorSays(err, "it has b.x, n") {
			t.Errorf("%s: %v", key, err)
		}
	}
	_, err := compileText(edit(text, "KEY", "n", "trusted", "untrusted"))
	equal(t, errorSays(err, "policy.yaml:7:5: source S is not trusted, so it cannot have a key"), true)
}

// The time for each event should be the same at both sizes.
func BenchmarkKeyedEvents(b *testing.B) {
	pack := inline(keyedOrders)
	for _, count := range []int{1000, pb.MaxEvents - 1} {
		var good, bad []*structpb.Struct
		for i := range count {
			order := fmt.Sprintf(`"%d"`, i)
			good = append(good, items(keyedOrder(fmt.Sprint("G", i), order, "false"))...)
			bad = append(bad, items(keyedOrder(fmt.Sprint("B", i), []string{order, "7"}[i%2], "7"))...)
		}
		bad = append(bad, items(keyedOrder("last", `"0"`, "false"))...)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				s := start(b, pack)
				must(s.addItems(good))
				must(s.addItems(bad))
				s.wantOrders("allow", "0")
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/event")
		})
	}
}
