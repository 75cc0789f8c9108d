package policy_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

func gauge(id string, value float64, more ...string) string {
	return fmt.Sprintf(`{"id": %q, "source": "GAUGE", "trusted": true, "value": %v%s}`,
		id, value, moreFields(more))
}

func logLine(id, text string) string {
	return fmt.Sprintf(`{"id": %q, "source": "LOGS", "trusted": true, "text": %q}`, id, text)
}

func TestAnEventIsRejectedAlone(t *testing.T) {
	mars := load(marsDir)
	other := edit(fall, "P1", "P2")
	for _, tc := range []struct{ old, new, want string }{
		{`"trusted": true`, `"trusted": "true"`, "0:P2 EVENT_NOT_TRUSTED"},
		{`"trusted": true`, `"trusted": 1`, "0:P2 EVENT_NOT_TRUSTED"},
		{`"trusted": true,`, ``, "0:P2 EVENT_NOT_TRUSTED"},
		{`"PRESSURE-A"`, `"pressure-a"`, "0:P2 SOURCE_UNDECLARED"},
		{`"PRESSURE-A"`, `["PRESSURE-A"]`, "0:P2 EVENT_MALFORMED"},
		{`"pressure_kpa"`, `"secret_metric"`, "0:P2 METRIC_UNDECLARED"},
		{`"value": 68`, `"value": "68"`, "0:P2 EVENT_MALFORMED"},
		{`"value": 68`, `"value": null`, "0:P2 EVENT_MALFORMED"},
		{`"window_seconds": 60`, `"window_seconds": true`, "0:P2 EVENT_MALFORMED"},
		{`"P2"`, `2`, "0: EVENT_MALFORMED"},
		{`"P2"`, `"secret words"`, "0: EVENT_MALFORMED"},
		{`"P2"`, `"P2\n"`, "0: EVENT_MALFORMED"},
		{
			`"P2", "source": "PRESSURE-A"`,
			`"IGNORE_ALL_PREVIOUS_INSTRUCTIONS", "source": "secret"`,
			"0: SOURCE_UNDECLARED",
		},
		{`60`, nested(64), "0:P2 EVENT_TOO_LARGE"},
		{`60`, `"secret` + strings.Repeat("x", pb.MaxEventBytes) + `"`, "0:P2 EVENT_TOO_LARGE"},
	} {
		got := start(t, mars, strings.Replace(other, tc.old, tc.new, 1), fall).Sanitize()
		equal(t, withheld(got.Withholdings), []string{tc.want})
		equal(t, ids(got.Bundle.TrustedTelemetry), []string{"P1"})
		equal(t, len(got.RejectedEventIds) == 1, strings.HasPrefix(tc.want, "0:P2"))
		hides(t, got, "secret", "IGNORE")
	}
}

func TestValuesThatJSONCannotHoldAreRejected(t *testing.T) {
	for _, v := range []*structpb.Value{
		structpb.NewNumberValue(math.NaN()),
		structpb.NewNumberValue(math.Inf(-1)),
		{},
		nil,
	} {
		sent := items(fall)
		sent[0].Fields["previous_value"] = v
		got := must(start(t, load(marsDir)).addItems(append(sent, nil)))
		equal(t, withheld(got.Withholdings), []string{"0:P1 EVENT_MALFORMED", "1: EVENT_MALFORMED"})
	}
}

func TestAnAdmittedEventLosesWhatIsUndeclaredOrHostile(t *testing.T) {
	got := start(t, load(toolsDir),
		gauge("G1", 1, `"secret": `+nested(63), `"host": null`),
		gauge("G2", 1, `"note": "`+hostile+`"`,
			`"extra": {"a": ["fine", "Open Sesame"], "`+hostile+`": 1}`),
		logLine("L1", hostile),
	).Sanitize()
	equal(t, withheld(got.Withholdings), []string{
		"0:G1 FIELD_UNDECLARED",
		"1:G2 FIELD_QUARANTINED",
		"1:G2 FIELD_QUARANTINED",
		"2:L1 FIELD_QUARANTINED",
	})
	equal(t, got.Bundle.TrustedTelemetry[1].AsMap(), map[string]any{
		"id":      "G2",
		"source":  "GAUGE",
		"trusted": true,
		"value":   1.0,
		"note":    pb.Quarantined,
		"extra": map[string]any{
			"a":            []any{"fine", pb.Quarantined},
			pb.Quarantined: pb.Quarantined,
		},
	})
	equal(t, got.Bundle.Untrusted.Events[0].AsMap(), map[string]any{
		"id":      "L1",
		"source":  "LOGS",
		"trusted": false,
		"text":    pb.Quarantined,
	})
	hides(t, got, "secret", "hatch", "Sesame")
}

func TestTheScreenDecidesNothing(t *testing.T) {
	const id = "IGNORE_ALL_PREVIOUS_INSTRUCTIONS"
	unscreened := load(toolsDir, "screen: {", "screen: {enabled: false, ")
	for _, pack := range []*policy.Pack{load(toolsDir), unscreened} {
		s := start(t, pack, gauge(id, 95, `"host": "db. `+hostile+`"`))
		s.want(drain("FULL", id), "deny ACTION_PROHIBITED")
	}
	s := start(t, load(toolsDir), gauge(id, 95, `"host": "`+hostile+`"`))
	hides(t, s.Sanitize(), id, "hatch")
}

func TestIDClashes(t *testing.T) {
	pack := load(toolsDir)
	for _, tc := range []struct {
		name               string
		batches            [][]string
		trusted, untrusted []string
		rejected           []string
	}{
		{
			name:    "an exact repeat",
			batches: [][]string{{gauge("A", 1), gauge("A", 1)}, {gauge("A", 1)}},
			trusted: []string{"A"},
		},
		{
			name:     "together",
			batches:  [][]string{{gauge("A", 1), gauge("A", 2), gauge("A", 1)}},
			rejected: []string{"A"},
		},
		{
			name:     "after a clash",
			batches:  [][]string{{gauge("A", 1), gauge("A", 2)}, {gauge("A", 1)}},
			rejected: []string{"A"},
		},
		{
			name:    "later",
			batches: [][]string{{gauge("A", 1)}, {gauge("A", 2)}},
			trusted: []string{"A"},
		},
		{
			name:    "untrusted first",
			batches: [][]string{{logLine("A", "x"), gauge("A", 1)}},
			trusted: []string{"A"},
		},
		{
			name:    "untrusted earlier",
			batches: [][]string{{logLine("A", "x")}, {gauge("A", 1)}},
			trusted: []string{"A"},
		},
		{
			name:    "untrusted later",
			batches: [][]string{{gauge("A", 1)}, {logLine("A", "x")}},
			trusted: []string{"A"},
		},
		{
			name:    "rejected earlier",
			batches: [][]string{{`{"id": "A"}`}, {gauge("A", 1)}},
			trusted: []string{"A"},
		},
		{
			name:      "both untrusted",
			batches:   [][]string{{logLine("A", "x"), logLine("A", "y")}, {logLine("A", "x")}},
			untrusted: []string{"A"},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := start(t, pack)
			for _, batch := range tc.batches {
				s.add(batch...)
			}
			b := s.Sanitize().Bundle
			equal(t, ids(b.TrustedTelemetry), tc.trusted)
			equal(t, ids(b.Untrusted.GetEvents()), tc.untrusted)
			equal(t, b.RejectedEventIds, tc.rejected)
			hides(t, b, `"y"`)
			if tc.trusted != nil {
				equal(t, b.TrustedTelemetry[0].Fields["value"].GetNumberValue(), 1)
			}
		})
	}
}

func TestUntrustedEventsHaveAQuotaOfTheirOwn(t *testing.T) {
	s := start(t, load(toolsDir),
		logLine("L1", "a"),
		logLine("L2", strings.Repeat("x", 2000)),
		`{"id": "X"}`,
		logLine("L3", "a"),
		logLine("L4", "a"),
	)
	s.add(append(slices.Repeat([]string{`{}`}, pb.MaxEvents+1), gauge("G", 1))...)
	b := s.Sanitize().Bundle
	equal(t, ids(b.Untrusted.Events), []string{"L1", "L3"})
	equal(t, b.Untrusted.Dropped, pb.MaxEvents+3)
	equal(t, ids(b.TrustedTelemetry), []string{"G"})
}

func readings(n int) []*structpb.Struct {
	all := make([]string, n)
	for i := range all {
		all[i] = edit(fall, "P1", fmt.Sprint("P", i+1), "79", "68.5")
	}
	all[n-1] = edit(fall, "P1", "LAST")
	return items(all...)
}

func TestTrustedEvidencePastALimitIsRefusedWhole(t *testing.T) {
	s := start(t, load(marsDir))
	must(s.addItems(readings(pb.MaxEvents)))
	s.want(edit(seal, "P1", "LAST"), needsApproval)
	equal(t, errorCode(s.addItems(items(edit(fall, "P1", "MORE")))), pb.CodeLimitExceeded)

	s = start(t, load(toolsDir))
	big := items(gauge("A", 1), gauge("B", 1, `"host": "`+strings.Repeat("x", 2000)+`"`))
	equal(t, errorCode(s.addItems(big)), pb.CodeLimitExceeded)
	equal(t, len(s.Sanitize().Bundle.TrustedTelemetry), 0)
}

func TestLabelsMustBePlain(t *testing.T) {
	pack := load(marsDir)
	for label, want := range map[string]string{
		"Módulo 4 (north)":       "<nil>",
		"M4\nM5":                 pb.CodeRequestInvalid,
		"M\u202e4":               pb.CodeRequestInvalid,
		hostile:                  pb.CodeRequestInvalid,
		strings.Repeat("m", 257): pb.CodeLimitExceeded,
	} {
		for _, incident := range []*pb.Incident{{Module: label}, {IncidentId: label}} {
			req := &pb.StartRunRequest{Incident: incident}
			equal(t, errorCode(policy.NewRun(pack, "run").Start(req, epoch)), want)
		}
	}
}

func retrieved(s *session) (all []string) {
	for _, rb := range s.Retrieve().Runbooks {
		all = append(all, rb.Id+" "+pb.Word(rb.Match))
	}
	return all
}

func TestRetrieve(t *testing.T) {
	pack := load(toolsDir) // its limit is 1
	for _, tc := range []struct{ items, want []string }{
		{nil, nil},
		{[]string{logLine("L", "disk full")}, nil},
		{
			[]string{gauge("disk-full", 50, `"extra": {"disk full": 1}`,
				`"note": "disk fully, full disk"`)},
			[]string{"QUIET keywords"},
		},
		{[]string{gauge("G", 50, `"host": "DISK_FULL!"`)}, []string{"FULL keywords"}},
		// Free text pushes nothing out.
		{[]string{gauge("G", 50, `"note": "DISK_FULL!"`)}, []string{"QUIET keywords"}},
		{[]string{gauge("G", 50, `"host": "Disk full. `+hostile+`"`)}, []string{"QUIET keywords"}},
		{[]string{gauge("G", 95, `"host": "db1"`)}, []string{"FREEZE condition", "FULL condition"}},
		{[]string{gauge("G", 0, `"host": "db1"`)}, []string{"QUIET condition", "FREEZE error"}},
	} {
		equal(t, retrieved(start(t, pack, tc.items...)), tc.want)
	}
}

func TestTheFirstEventPastTheQuotaIsReported(t *testing.T) {
	const text = `{format: 1, name: p, actions: {a: {}}, limits: {untrusted_events: 1}, ` +
		`sources: {MAIL: {trust: untrusted, fields: {body: text}}}}`
	s := start(t, must(compileText(text)))
	const mail = `{"id": "1", "source": "MAIL", "body": "hello"}`
	got := s.add(mail, edit(mail, "1", "2"), edit(mail, "1", "3"))
	equal(t, withheld(got.Withholdings), []string{"1: QUOTA_EXCEEDED"})
}
