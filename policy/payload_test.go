package policy_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const alertmanagerDir = "../examples/alertmanager"

func webhookBody(edits ...string) string {
	return edit(string(must(os.ReadFile(alertmanagerDir+"/webhook.json"))), edits...)
}

func withPayload(body string) *pb.StartRunRequest {
	return &pb.StartRunRequest{Incident: &pb.Incident{Payload: decode[*structpb.Struct](body)}}
}

func (s *session) addPayload(body string) (*pb.AddEvidenceResponse, error) {
	return s.AddEvidence(&pb.AddEvidenceRequest{Payload: decode[*structpb.Struct](body)}, s.now)
}

func restartOf(host string) string {
	return fmt.Sprintf(`{"action": "restart", "arguments": {"instance": "%s:9100"}}`, host)
}

func TestAWebhooksBodyIsAnIncident(t *testing.T) {
	pack := load(alertmanagerDir)
	s := startWith(t, pack, &pb.StartRunRequest{Incident: must(document.Incident("w.json", webhookBody()))})
	bundle := s.Sanitize().Bundle
	equal(t, bundle.IncidentId, `{}/{team="shop"}:{service="checkout"}`)
	equal(t, bundle.Module, "checkout")
	equal(t, ids(bundle.TrustedTelemetry), []string{"EVENT-1.1", "EVENT-1.2", "EVENT-1.3"})
	s.want(restartOf("web-1"), "allow")
	s.want(restartOf("web-2"), "deny RULE_FAILED")
	must(s.addPayload(webhookBody("firing", "resolved")))
	s.want(restartOf("web-1"), "deny RULE_FAILED")
	must(s.addPayload(webhookBody()))
	s.want(restartOf("web-1"), "allow")
	s.replays(pack)
}

func TestAPayloadChoosesNeitherItsSourceNorItsTrust(t *testing.T) {
	pack := load(alertmanagerDir, "sources:", "sources:\n  OTHER: {trust: trusted}")
	body := webhookBody(`"startsAt"`, `"source": "OTHER", "trusted": false, "startsAt"`)
	startWith(t, pack, withPayload(body)).want(restartOf("web-1"), "allow")

	s := newSession(t, pack)
	s.As(policy.Caller{Name: "bot", Sources: []string{"OTHER"}})
	started := must(s.Start(withPayload(body), s.now))
	equal(t, withheld(started.Withholdings)[0], "0:EVENT-1.1 SOURCE_FORBIDDEN")
	s.want(restartOf("web-1"), "deny RULE_FAILED")
	s.replays(pack)
}

func TestAPayloadsIDNeverKeepsItsIncidentFromStarting(t *testing.T) {
	seen := map[string]bool{}
	for _, team := range []string{hugeText[:300], hugeText[:301], `a\nb`, hostile} {
		s := startWith(t, load(alertmanagerDir), withPayload(webhookBody("shop", team)))
		id := s.Sanitize().Bundle.IncidentId
		equal(t, strings.HasPrefix(id, "sha256:") && !seen[id], true)
		seen[id] = true
	}
}

func TestWhatAnIncidentSaysItselfStands(t *testing.T) {
	req := withPayload(webhookBody())
	req.Incident.IncidentId, req.Incident.Module = "INC-1", "shop"
	req.Incident.Events = items(`{"id": "own"}`)
	bundle := startWith(t, load(alertmanagerDir), req).Sanitize().Bundle
	equal(t, []string{bundle.IncidentId, bundle.Module}, []string{"INC-1", "shop"})
	equal(t, bundle.RejectedEventIds, []string{"own"})
	equal(t, len(bundle.TrustedTelemetry), 3)
}

const payloadShapes = `
sources:
  A: {trust: trusted, payload: {events: data.items, module: labels.k8s.io/name}, fields: {a: number}}
  B: {trust: trusted, payload: {events: data.items}, ids: digest, fields: {b: number, record_id: "number?"}}
  C: {trust: trusted, payload: {events: .}, fields: {c: number}}
actions:
  read: {result: A}
  two: {rules: [{id: r, require: 'size(events) == 2 && latest.exists(e, e.a == 2)'}]}
`

func TestAPayloadsShapeDecidesItsSource(t *testing.T) {
	for body, want := range map[string]map[string]any{
		`{"data": {"items": [{"a": 1, "id": "own"}]}}`: {"id": "own", "source": "A", "a": 1.0},
		`{"data": {"items": {"a": 1}}, "c": 1}`:        {"id": "EVENT-1.1", "source": "A", "a": 1.0},
		`{"data": {"items": [{"b": 1, "id": 7}]}}`: {
			"id": "EVENT-1.1", "source": "B", "b": 1.0, "record_id": 7.0,
		},
		`{"c": 1}`: {"id": "EVENT-1.1", "source": "C", "c": 1.0},
	} {
		want["trusted"] = true
		s := startWith(t, inline(payloadShapes), withPayload(body))
		equal(t, s.Sanitize().Bundle.TrustedTelemetry[0].AsMap(), want)
		s.replays(inline(payloadShapes))
	}
	s := startWith(t, inline(payloadShapes),
		withPayload(`{"data": {"items": [{"a": 1}]}, "labels": {"k8s.io/name": "db"}}`))
	equal(t, s.Sanitize().Bundle.Module, "db")
}

func TestAPayloadThatFitsNoOneSourceIsRefused(t *testing.T) {
	alerts := load(alertmanagerDir)
	tooMany := `{"alerts": [` + strings.Repeat("0,", 20_000) + `0]}`
	for _, c := range []struct {
		pack       *policy.Pack
		body, want string
	}{
		{load(marsDir), `{}`, "no source of the pack says where its events are"},
		{alerts, `{"alert": []}`, `it has no events where a source expects them: ALERTS at "alerts"`},
		{alerts, `{"alerts": "none"}`, "it has no events where"},
		{alerts, tooMany, "20001 events, and the limit is 20000"},
		{
			inline(payloadShapes), `{"data": {"items": [{"a": 1, "b": 1}]}}`,
			`it could be from several sources: A at "data.items", B at "data.items"`,
		},
	} {
		_, atStart := newSession(t, c.pack).Start(withPayload(c.body), epoch)
		_, later := start(t, c.pack).addPayload(c.body)
		if !errorSays(atStart, "incident.payload: "+c.want) || !errorSays(later, "payload: "+c.want) {
			t.Errorf("want %q, got %v and %v", c.want, atStart, later)
		}
	}
	noModule := withPayload(`{"alerts": [], "commonLabels": {"service": []}}`)
	_, err := newSession(t, alerts).Start(noModule, epoch)
	equal(t, errorSays(err, "expects the module, it has a value of type array"), true)
}

func TestAResultHasItsEventsWhereThePayloadSays(t *testing.T) {
	s := start(t, inline(payloadShapes))
	s.do(act("read"), `{"data": {"items": [{"a": 1}, {"a": 2}]}, "next": "page"}`)
	s.want(act("two"), "allow")
	s.do(act("read"), `{"data": {"items": null}}`)
	s.want(act("two"), "allow")
	s.do(act("read"), `{"error": "down"}`)
	s.want(act("two"), unreadable)
	s.replays(inline(payloadShapes))
}

func TestAPayloadKeyIsChecked(t *testing.T) {
	for want, edits := range map[string][]string{
		`8:23: source ALERTS: "$.alerts" is not a path`:    {"events: alerts", "events: $.alerts"},
		`8:44: source ALERTS: "." is not a path`:           {"groupKey", "."},
		"8:62: source ALERTS is not trusted, so it cannot": {"trust: trusted", "trust: untrusted"},
	} {
		if _, err := compileText(edit(policyText(alertmanagerDir), edits...)); !errorSays(err, want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAPayloadsShapeCannotDecideItsTrust(t *testing.T) {
	const sources = `
sources:
  ALERTS: {trust: trusted, payload: {events: alerts}, fields: {host: string}}
  FORM: {trust: untrusted, payload: {events: form}, fields: {message: text}}
`
	refusesToCompile(t, sources+"actions: {a: {}}", "only one of them is trusted")
	req := &pb.StartRunRequest{Incident: &pb.Incident{Payload: object(`{"form": {"message": "hi"}}`)}}
	_, err := newSession(t, inline(sources+"actions: {a: {result: FORM}}")).Start(req, epoch)
	equal(t, errorSays(err, "it has no events where a source expects them"), true)
}
