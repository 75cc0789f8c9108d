package interlock_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

// newRecordsFixture is a run of a pack that labels, withholds and redacts.
func newRecordsFixture(t *testing.T) *fixture {
	conn, stop := servePack("../conformance/records")
	t.Cleanup(stop)
	f := &fixture{policyServer: conn}
	f.Run = must(interlock.Start(t.Context(), f, &pb.StartRunRequest{Pack: "records"}, interlock.Options{}))
	return f
}

func TestNoTextIsCutShortOfWhatAResultRuleLooksFor(t *testing.T) {
	f := newRecordsFixture(t)
	read := interlock.ToolCall("read", "")
	const iban = "DE89370400440532013000"
	padded := func(size int) string { return strings.Repeat("a ", size/2) + iban }
	for size, want := range map[int]string{
		pb.MaxNoteBytes:    "[WITHHELD: the result is withheld: rule bank keeps it",
		pb.MaxRequestBytes: "the tool's error is withheld",
	} {
		_, err := f.Do(t.Context(), read, f.returning(nil, errors.New(padded(size))))
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("an error of %d bytes gives %.100v, want %s", size, err, want)
		}
	}
	noted := interlock.Noted{Result: "done", Note: padded(pb.MaxNoteBytes)}
	resp := must(f.Do(t.Context(), read, f.returning(noted, nil)))
	if !strings.HasPrefix(resp.Note, "the note is withheld") {
		t.Errorf("a long note gives %.100s", resp.Note)
	}
	f.want(t, 3, "error;error;executed;")
}

func TestACertainLabelTakesThePlaceOfOneInDoubt(t *testing.T) {
	f := newRecordsFixture(t)
	check := func(arguments string, wantDoubt bool) {
		t.Helper()
		must(f.Do(t.Context(), interlock.ToolCall("open", arguments), f.returning(nil, nil)))
		if labels := f.Labels(); len(labels) != 1 || labels[0].InDoubt != wantDoubt {
			t.Errorf("after %s the labels are %v, want one with in_doubt %t", arguments, labels, wantDoubt)
		}
	}
	check("{}", true)
	stale := &pb.Progress{Labels: f.Labels()}
	check(`{"path": "/srv/hr/ada"}`, false)

	f.tamper = func(_ context.Context, _ string, resp any, pass func() error) error {
		err := pass()
		if recorded, ok := resp.(*pb.RecordOutcomeResponse); ok {
			recorded.Progress = stale
		}
		return err
	}
	check(`{"path": "/tmp"}`, false)
}
