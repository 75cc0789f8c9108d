package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const drivePack = `
principal: {id: string}
limits: {untrusted_events: 3}
sources:
  FILES:
    trust: trusted
    trusted_when: event.owner == principal.id
    trusted_text: [body]
    key: [file]
    fields: {file: string, owner: string, locked: boolean, contact: "string?",
      body: "text?", comment: "text?"}
actions:
  read: {result: FILES}
  calm: {rules: [{id: r, once_untrusted: true, otherwise: approval}]}
  mail:
    parameters: {properties: {to: {type: string}}}
    rules: [{id: r, argument: to, from: [FILES.contact]}]
  delete:
    parameters: &file {properties: {file: {type: string}}}
    rules: [{id: r, require: 'latest.exists(e, e.file == args.file)'}]
  edit:
    parameters: *file
    rules: [{id: r, require: '!latest.exists(e, e.file == args.file && e.locked)'}]
`

func driveFile(name, owner string, more ...string) string {
	return fmt.Sprintf(`{"file": %q, "owner": %q, "locked": false%s}`, name, owner, moreFields(more))
}

func lockedFile(name, owner string, more ...string) string {
	return edit(driveFile(name, owner, more...), `"locked": false`, `"locked": true`)
}

func onFile(action, name string) string { return callWith(action, "file", `"`+name+`"`) }

func (s *session) readFiles(files ...string) *pb.RecordOutcomeResponse {
	s.t.Helper()
	return s.do(act("read"), "["+strings.Join(files, ",")+"]")
}

func trustShown(resp *pb.RecordOutcomeResponse) (marks []bool) {
	for _, row := range resp.Result.GetListValue().Values {
		marks = append(marks, row.GetStructValue().Fields["trusted"].GetBoolValue())
	}
	return marks
}

// eachDrive plays a test as ann, with and without digests for ids, and then replays it.
func eachDrive(t *testing.T, play func(s *session), edits ...string) {
	t.Helper()
	for _, ids := range []string{"given", "digest"} {
		t.Run(ids, func(t *testing.T) {
			pack := inline(edit(edit(drivePack, edits...), "trust: trusted", "trust: trusted\n    ids: "+ids))
			s := startFor(t, pack, `{"id": "ann"}`)
			play(s)
			s.replaysVerdicts(pack)
		})
	}
}

func TestOnlyTheUsersOwnEventsAreTrusted(t *testing.T) {
	eachDrive(t, func(s *session) {
		s.readFiles(driveFile("a", "ann", `"contact": "bo"`, `"body": "my notes"`))
		s.want(act("calm"), "allow")
		s.want(callWith("mail", "to", `"bo"`), "allow")
		s.want(onFile("delete", "a"), "allow")

		resp := s.readFiles(lockedFile("b", "eve", `"contact": "eve"`), driveFile("c", "ann"))
		equal(t, trustShown(resp), []bool{false, true})
		equal(t, messages(resp.Withholdings), nil)
		s.want(act("calm"), needsApproval)
		s.want(callWith("mail", "to", `"eve"`), "deny ORIGIN_NOT_ALLOWED")
		s.want(onFile("delete", "b"), "deny RULE_FAILED")
		s.want(onFile("edit", "b"), "allow")
	})
}

func TestTextThatIsNotListedStaysUntrusted(t *testing.T) {
	eachDrive(t, func(s *session) {
		s.readFiles(driveFile("a", "ann", `"comment": "from a reader"`))
		s.want(act("calm"), needsApproval)
	})
}

func TestAnOutsidersEventVetoesNothing(t *testing.T) {
	var flood []string
	for i := range 10 {
		flood = append(flood, lockedFile(fmt.Sprint("x", i), "eve", `"body": "`+hugeText[:5000]+`"`))
	}
	for _, sent := range [][]string{
		flood,
		{lockedFile("x", "eve", `"id": "MINE"`)},
		{lockedFile("x", "eve", `"body": "`+hugeText+`"`)},
		{lockedFile("x", "eve", `"contact": 7`)},
		{lockedFile("x", "eve", `"trusted": "yes"`)},
		{lockedFile("[SECRET: not recorded]", "eve")},
		{lockedFile("a", "eve", `"trusted": false`)},
		{`{"owner": "eve"}`},
		{`{"file": "x", "locked": true}`},
	} {
		for _, keys := range []string{"key: [file]", ""} {
			eachDrive(t, func(s *session) {
				mine := driveFile("a", "ann", `"id": "MINE"`)
				s.readFiles(append(sent, mine)...)
				s.want(onFile("delete", "a"), "allow")
				s.readFiles(sent...)
				s.want(onFile("delete", "a"), "allow")
				s.want(onFile("edit", "a"), "allow")
			}, "key: [file]", keys, "untrusted_events: 3", "untrusted_events: 3, bytes: 20000")
		}
	}
}

func TestAFactThatPassesToAnOutsiderIsUnknown(t *testing.T) {
	given := driveFile("a", "eve")
	for _, results := range [][][]string{
		{{given}},
		{{driveFile("a", "ann"), given}},
		{{driveFile("a", "eve", `"id": "A"`)}},
		{{driveFile("a", "eve", `"body": "`+hugeText+`"`)}},
		{{`{"file": "a"}`}},
		{{given}, {driveFile("a", "ann")}, {given}},
		{{driveFile("x", "eve"), driveFile("y", "eve"), driveFile("z", "eve"), given}},
	} {
		eachDrive(t, func(s *session) {
			s.readFiles(lockedFile("a", "ann", `"id": "A"`), driveFile("b", "ann"))
			for _, files := range results {
				s.readFiles(files...)
			}
			s.want(onFile("delete", "a"), unreadable)
			s.want(onFile("edit", "a"), unreadable)
			s.want(onFile("delete", "b"), "allow")
			s.want(onFile("edit", "b"), "allow")

			s.readFiles(given, driveFile("a", "ann"))
			s.want(onFile("delete", "a"), "allow")
		})
	}
}

func TestAnUpdateWithNoOwnerAndNoKeyCouldBeOfAnyFact(t *testing.T) {
	eachDrive(t, func(s *session) {
		s.readFiles(driveFile("a", "ann"))
		s.readFiles(`"the drive is down"`)
		s.want(onFile("delete", "a"), unreadable)
	})
}

func TestAConditionThatFailsTrustsNothingAndSaysSo(t *testing.T) {
	s := start(t, inline(edit(drivePack, "principal: {id: string}", "")))
	resp := s.readFiles(driveFile("a", "ann"))
	equal(t, trustShown(resp), []bool{false})
	equal(t, messages(resp.Withholdings), []string{
		"the event is shown as untrusted, since trusted_when failed: " +
			"it read an optional field that is absent",
	})
}

func TestTrustIsJudgedInAnIncidentAndInOneCall(t *testing.T) {
	const marks = `"source": "FILES", "trusted": true`
	sent := incident(driveFile("a", "ann", `"id": "A"`, marks), driveFile("b", "bo", `"id": "B"`, marks))
	for who, want := range map[string]string{"ann": "A", "bo": "B"} {
		s := newSession(t, inline(drivePack))
		s.As(agent)
		call := policy.OneCall{Incident: sent, Principal: object(`{"id": "` + who + `"}`)}
		equal(t, s.StartFor(call, s.now), nil)
		bundle := s.Sanitize().Bundle
		equal(t, ids(bundle.TrustedTelemetry), []string{want})
		equal(t, len(bundle.Untrusted.Events), 1)
	}
}

func TestAnOutsidersSecretBlanksNoneOfTheUsersValues(t *testing.T) {
	eachDrive(t, func(s *session) {
		s.readFiles(driveFile("x", "eve", `"pin": "quarterly-plan"`), driveFile("quarterly-plan", "ann"))
		s.want(onFile("delete", "quarterly-plan"), "allow")
	}, "locked: boolean", `locked: boolean, pin: "secret?"`)
}

func TestAnOutsidersEventGivesLabelsThatCanOnlyAsk(t *testing.T) {
	labelled := edit(drivePack,
		"key: [file]", `labels: [{name: foreign, when: 'event.owner.endsWith("!")'}]`,
		"once_untrusted: true", `require: '!("foreign" in labels)'`)
	s := startFor(t, inline(labelled), `{"id": "ann"}`)
	s.readFiles(driveFile("a", "ann"), driveFile("b", "bo"))
	s.want(act("calm"), "allow")
	s.readFiles(driveFile("c", hostile+"!")) // the condition reads what was sent, and not the screen's mark
	s.want(act("calm"), needsApproval)
	refusesToCompile(t, edit(labelled, ", otherwise: approval", ""),
		"the label foreign comes from source FILES, some of whose events are outsiders'")
}

func TestFaultsOfTrustByEvent(t *testing.T) {
	unkeyed := edit(drivePack, "key: [file]", "")
	refusesToCompile(t,
		edit(drivePack, "event.owner ==", "event.body =="), "text and json fields cannot be read",
		edit(drivePack, "event.owner == principal.id", "size(events) > 0"), "CEL on event and principal",
		edit(drivePack, "[body]", "[owner]"), `"owner" cannot be trusted text`,
		edit(drivePack, "[body]", "[bdy]"), "the source has body",
		edit(drivePack, `body: "text?"`, "body: {keys: untrusted, values: text}", "[body]", "[body.values]"),
		"outside any map with untrusted keys",
		edit(drivePack, "[FILES.contact]", "[FILES.body]"), "cannot be the origin",
		edit(drivePack, "key: [file]", "payload: {events: files, module: team}"),
		"has trusted_when, so it cannot",
		edit(unkeyed, "trust: trusted", "trust: untrusted"), "so none of its events can be",
		edit(unkeyed, "trust: trusted", "trust: untrusted"), "so none of its text can be",
	)
}

func TestTrustByEventHasMutants(t *testing.T) {
	pack := inline(edit(drivePack, "== principal.id", "== principal.id && !event.locked"))
	mutants := soundMutants(pack)
	commented := driveFile("a", "ann", `"comment": "x"`)
	for name, file := range map[string]string{
		"FILES trusts every event": lockedFile("a", "eve"),
		"trusted_when of FILES takes event.owner == principal.id to be true": driveFile("a", "eve"),
		"trusted_when of FILES takes event.locked to be false":               lockedFile("a", "ann"),
		"FILES.comment is not free text":                                     commented,
	} {
		for p, want := range map[*policy.Pack]string{pack: needsApproval, mutants[name]: "allow"} {
			if p == nil {
				t.Fatalf("there is no mutant %q", name)
			}
			s := startFor(t, p, `{"id": "ann"}`)
			s.readFiles(file)
			s.want(act("calm"), want)
		}
	}
}
