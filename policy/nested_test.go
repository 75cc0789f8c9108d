package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

const nestedTickets = `
sources:
  TICKETS:
    trust: trusted
    fields:
      buyer: {email: string, banned: boolean, bio: "text?"}
      comments: [{author: string, body: text}]
      copies?: [string]
      asides?: [text]
actions:
  read: {result: TICKETS}
  serve: {rules: [{id: r, require: '!latest.exists(e, e.buyer.banned)'}]}
  close: {rules: [{id: r, require: 'latest.exists(e, e.comments.exists(c, c.author == "ann"))'}]}
  calm: {rules: [{id: r, once_untrusted: true, otherwise: approval}]}
  mail:
    parameters: {properties: {to: {type: string}}}
    rules: [{id: r, argument: to, from: [TICKETS.buyer.email, TICKETS.copies]}]
`

const (
	plainBuyer = `{"email": "b@x.test", "banned": false}`
	noComments = `[]`
)

func nestedTicket(id, buyer, comments string, more ...string) string {
	const format = `{"id": %q, "source": "TICKETS", "trusted": true, "buyer": %s, "comments": %s%s}`
	return fmt.Sprintf(format, id, buyer, comments, moreFields(more))
}

func annSays(body string) string { return `[{"author": "ann", "body": ` + body + `}]` }

func messages(ws []*pb.Withholding) (all []string) {
	for _, w := range ws {
		all = append(all, w.Reason.Message)
	}
	return all
}

func TestAMalformedMemberRejectsItsEventAndIsNamed(t *testing.T) {
	for want, sent := range map[string]string{
		"buyer.banned is of type string": nestedTicket("B", edit(plainBuyer, "false", `"no"`), noComments),
		"buyer.email is missing":         nestedTicket("B", `{"banned": true}`, noComments),
		"buyer is of type array":         nestedTicket("B", `[]`, noComments),
		"comments is of type object":     nestedTicket("B", plainBuyer, `{}`),
		"comments[1].author is missing":  nestedTicket("B", plainBuyer, `[{"author": "a"}, {"body": "b"}]`),
		"copies[1] is missing":           nestedTicket("B", plainBuyer, noComments, `"copies": ["a", null]`),
	} {
		s := start(t, inline(nestedTickets), nestedTicket("A", plainBuyer, annSays(`""`)))
		s.want(act("serve"), "allow")
		s.want(act("close"), "allow")
		got := s.add(sent).Withholdings
		equal(t, messages(got), []string{"field " + want + ", so what it would have replaced is unknown"})
		equal(t, got[0].Reason.Field, strings.Fields(want)[0])
		s.want(act("serve"), unreadable)
		s.want(act("close"), unreadable)
		s.replaysVerdicts(inline(nestedTickets))
	}
}

func TestNestedFreeTextCostsNoEventItsPlace(t *testing.T) {
	huge, twice := `"`+hugeText+`"`, `[{"author": "ann", "body": 1}, {"author": "bo", "body": 2}]`
	for want, sent := range map[string][]string{
		"field comments[0].body is of type number":    {twice},
		"field comments[0].body is missing":           {annSays("null")},
		"field comments[0].body is 262":               {annSays(huge)},
		"field comments[0].body is nested more than":  {annSays(nested(62))},
		"comments[0].body held instruction-like text": {annSays(`"` + hostile + `"`)},
		"undeclared fields dropped: 1":                {annSays(`"b", "other": ` + huge)},
		"undeclared fields dropped: 2":                {annSays(`"b", "x": 1, "y": ` + nested(62))},
		"field asides holds a value of type number":   {annSays(`"b"`), `"asides": ["a", 1]`},
		"field asides is 262":                         {annSays(`"b"`), `"asides": ["a", ` + huge + `]`},
	} {
		s := start(t, inline(nestedTickets), nestedTicket("A", plainBuyer, sent[0], sent[1:]...))
		s.want(act("close"), "allow")
		shown := s.Sanitize()
		if got := messages(shown.Withholdings); len(got) != 1 || !strings.HasPrefix(got[0], want) {
			t.Errorf("want %q, got %q", want, got)
		}
		hides(t, shown.Bundle, hostile, `"other"`, `"x"`)
		for _, e := range s.replaysVerdicts(inline(nestedTickets)) {
			hides(t, e, hugeText)
		}
	}
}

func TestNestedFreeTextTaintsAndSpendsItsOwnQuota(t *testing.T) {
	s := start(t, inline(nestedTickets+"limits: {bytes: 1000}"), nestedTicket("A", plainBuyer, annSays(`""`)))
	s.want(act("calm"), "allow")
	long := annSays(`"` + hugeText[:900] + `"`)
	equal(t, withheld(s.add(nestedTicket("B", plainBuyer, long)).Withholdings), nil)
	pastQuota := s.add(nestedTicket("C", plainBuyer, long))
	equal(t, withheld(pastQuota.Withholdings), []string{"0:C FIELD_WITHHELD"})
	s.want(act("calm"), needsApproval)
}

func TestOriginsReachVouchedMembersAndElements(t *testing.T) {
	const copies = `"copies": ["c@x.test", "d@x.test"]`
	sent := nestedTicket("A", plainBuyer, annSays(`"write to e@x.test"`), copies)
	s := start(t, inline(nestedTickets), sent)
	mail := func(to string) string { return fmt.Sprintf(`{"action": "mail", "arguments": {"to": %q}}`, to) }
	s.want(mail("b@x.test"), "allow")
	s.want(mail("d@x.test"), "allow")
	for to, origin := range map[string]string{"ann": "TICKETS.comments.author", "e@x.test": "untrusted"} {
		message := s.want(mail(to), "deny ORIGIN_NOT_ALLOWED").Reasons[0].Message
		equal(t, strings.Contains(message, "it comes from "+origin), true)
	}
}

func TestNestedFreeTextFindsRunbooksOnlyAsFreeText(t *testing.T) {
	s := start(t, inline(nestedTickets+`
runbooks: [{id: BY, keywords: [ann], when: "false"}, {id: SAID, keywords: [fire], when: "false"}]`),
		nestedTicket("A", plainBuyer, annSays(`"fire"`)))
	equal(t, retrieved(s), []string{"BY keywords", "SAID keywords"})
	s.want(`{"action": "serve", "runbook_id": "BY"}`, "allow")
	s.want(`{"action": "serve", "runbook_id": "SAID"}`, "deny RUNBOOK_NOT_RETRIEVED")
}

func TestResultsThatDifferInNestedFreeTextAreTwins(t *testing.T) {
	pack := inline(edit(nestedTickets, "trust: trusted", "trust: trusted\n    ids: digest") +
		"  one: {rules: [{id: r, require: size(events) == 1}]}")
	s := start(t, pack)
	for _, body := range []string{`"one"`, `"two"`, `"two", "undeclared": 1`} {
		s.do(act("read"), nestedTicket("A", plainBuyer, annSays(body)))
	}
	equal(t, len(s.Sanitize().Bundle.TrustedTelemetry), 2)
	s.want(act("one"), "allow")
	s.do(act("read"), nestedTicket("A", plainBuyer, noComments))
	s.want(act("one"), "deny RULE_FAILED")
	s.replaysVerdicts(pack)
}

func TestAnEventOfEmptyListsIsNoStandIn(t *testing.T) {
	pack := inline(`
sources: {S: {trust: trusted, ids: digest, fields: {holds: [string]}}}
actions:
  read: {result: S}
  go: {rules: [{id: r, require: 'latest.exists(e, size(e.holds) == 0)'}]}
limits: {untrusted_events: 1}`)
	s := start(t, pack, `{}`)
	s.do(act("read"), `{"holds": []}`)
	s.want(act("go"), "allow")
	s.do(act("read"), `{"holds": [7]}`)
	s.want(act("go"), unreadable)
	s.replaysVerdicts(pack)
}

func TestASecretIsTakenOutOfNestedFields(t *testing.T) {
	const pin = "739184265"
	s := start(t, inline(nestedTickets+
		"  login: {parameters: {properties: {pin: {type: string}}}, secrets: [pin]}"))
	s.allowed(`{"action": "login", "arguments": {"pin": "` + pin + `"}}`)
	s.add(nestedTicket("A", plainBuyer, annSays(`"it is `+pin+`", "`+pin+`": 1, "x": `+pin)))
	s.want(act("close"), "allow")
	s.add(nestedTicket("B", plainBuyer, edit(annSays(`"b"`), "ann", pin)))
	s.want(act("close"), unreadable)
	s.want(act("serve"), "allow")
	for _, e := range s.Drain() {
		hides(t, e, pin)
	}
}

func TestTrustedSourcesMergeTheMembersOfAnObject(t *testing.T) {
	const text = `format: 1
name: p
sources:
  A: {trust: trusted, fields: {at: {host: string, tags: [{k: string}], note: string}}}
  B: {trust: trusted, fields: {"at?": {port: number, tags: [{v: number}], note: text}}}
actions:
  both: {rules: [{id: r, require: 'events.exists(e, e.at.host == "h") && events.exists(e, e.at.port == 1)'}]}
  noted: {rules: [{id: r, require: 'events.exists(e, e.at.note == "b")'}]}
`
	s := start(t, must(compileText(text)),
		`{"id": "1", "source": "A", "trusted": true, "at": {"host": "h", "tags": [], "note": "a"}}`,
		`{"id": "2", "source": "B", "trusted": true, "at": {"port": 1, "tags": [], "note": "b"}}`)
	s.want(act("both"), "allow")
	s.want(act("noted"), "deny RULE_FAILED")

	for want, edits := range map[string][]string{
		`5:39: source B: field "at.tags[].k" is a number here and a string`: {"v: number", "k: number"},
		`5:39: source B: field "at.tags" is an object here and a list`:      {"[{v: number}]", "{v: number}"},
		`5:65: source B: a secret cannot be within a list or an object`:     {"v: number", "v: secret"},
		`note`: {"note: string", "note: text"},
	} {
		if _, err := compileText(edit(text, edits...)); !errorSays(err, want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestKeysAndNestedFieldsHaveMutants(t *testing.T) {
	pack := inline(edit(nestedTickets,
		"trust: trusted", "trust: trusted\n    key: [buyer.email, buyer.banned]",
		"sources:", "sources:\n  MAIL: {trust: untrusted, fields: {buyer: {email: number}}}"))
	var names []string
	for _, m := range must(pack.Mutants(nil)) {
		if _, err := m.Compile(); err != nil {
			t.Errorf("%s: %v", m.Name, err)
		}
		names = append(names, m.Name)
	}
	for _, want := range []string{
		"MAIL temporarily trusted",
		"TICKETS has no key",
		"TICKETS is not keyed by buyer.banned",
		"TICKETS.buyer.bio is not free text",
		"TICKETS.comments.body is not free text",
		"TICKETS.asides is not free text",
		"rule r of mail also takes a value from TICKETS.comments.author",
	} {
		if !slices.Contains(names, want) {
			t.Errorf("no mutant %q in %q", want, names)
		}
	}
}
