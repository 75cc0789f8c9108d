package policy_test

import (
	"strconv"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

const flaggedPack = `
sources:
  FILES: {trust: trusted, fields: {name: string, chunks: [text]}}
actions:
  read: {}
  files: {result: FILES}
  login: {parameters: {properties: {pin: {type: string}}}, secrets: [pin]}
`

const plantedFile = "package a\r\n// " + hostile + "\r\nfunc f() {}\r\n"

func TestFlaggedLinesAreRemovedAndCounted(t *testing.T) {
	pack := inline(flaggedPack + "screen: {flagged: lines}")
	s := start(t, pack)
	const kept = "package a\r\n[QUARANTINED: 1 instruction-like line removed]\r\nfunc f() {}\r\n"
	plain := s.do(act("read"), strconv.Quote(plantedFile))
	equal(t, plain.Result.GetStringValue(), kept)
	equal(t, messages(plain.Withholdings),
		[]string{"result held instruction-like text, and 1 line was removed"})

	chunk := strconv.Quote(plantedFile)
	evidence := s.do(act("files"), `{"name": "a.go", "chunks": ["fine", `+chunk+`, `+chunk+`]}`)
	hides(t, evidence, hostile)
	equal(t, messages(evidence.Withholdings),
		[]string{"chunks[1] held instruction-like text, and 2 lines were removed"})
	equal(t, len(evidence.Progress.Labels), 0)
	s.replays(pack)
}

func TestMarkedTextPassesWholeAndLabelsTheRun(t *testing.T) {
	pack := inline(flaggedPack + `
  push: {rules: [{id: r, require: '!("flagged" in labels)', otherwise: approval}]}
screen: {flagged: mark}`)
	text := strconv.Quote(plantedFile)
	for name, read := range map[string]func(*session) string{
		"a result": func(s *session) string { return s.do(act("read"), text).Result.GetStringValue() },
		"a key": func(s *session) string {
			for key := range s.do(act("read"), "{"+text+": 1}").Result.GetStructValue().Fields {
				return key
			}
			return ""
		},
		"a result that is not kept": func(s *session) string {
			return s.do(act("login"), text).Result.GetStringValue()
		},
		"an event": func(s *session) string {
			added := s.add(`{"id": "F", "source": "FILES", "trusted": true, "chunks": [],
				"name": ` + text + `}`)
			return added.Added.TrustedTelemetry[0].Fields["name"].GetStringValue()
		},
		"a note": func(s *session) string {
			read := s.allowed(act("read"))
			req := &pb.RecordOutcomeRequest{DecisionId: read, Outcome: errored, Note: plantedFile}
			return must(s.RecordOutcome(req, s.now)).Note
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, pack)
			s.do(act("read"), `"package a"`)
			s.allowed(act("push"))
			equal(t, read(s), pb.FlaggedNotice+"\n"+plantedFile)
			s.requestApproval(act("push"))
			s.replaysVerdicts(pack)
		})
	}
}
