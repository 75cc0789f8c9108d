package trace_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

type tester interface {
	Helper()
	Fatal(...any)
}

func ok(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var epoch = time.Date(2030, 1, 2, 3, 4, 5, 6000, time.UTC)

func event(text string) *pb.Event {
	return &pb.Event{
		Body:     &pb.Event_ModelError{ModelError: &pb.ModelError{Message: text}},
		Withheld: &pb.Withheld{ContestedIds: []string{text}},
	}
}

func seal(t tester, events ...*pb.Event) (entries []*pb.Entry) {
	chain := trace.Chain{RunID: "run"}
	for _, e := range events {
		entry, err := chain.Seal(e, epoch)
		ok(t, err)
		entries = append(entries, entry)
	}
	return entries
}

// Ledgers and exports outlive releases, so what is hashed may never change.
func TestWhatIsHashed(t *testing.T) {
	e := event("hi")
	e.Withheld = nil
	const hashed = `17:interlock entry 1` + `0:` + `3:run` + `1:1` +
		`27:2030-01-02T03:04:05.000006Z` + `11:model_error` + `16:{"message":"hi"}` + `0:`
	want := fmt.Sprintf("%x", sha256.Sum256([]byte(hashed)))
	if got := seal(t, e)[0].Hash; got != want {
		t.Errorf("the hash is %s, want %s", got, want)
	}
}

func TestAChangeToAnyFieldBreaksTheChain(t *testing.T) {
	entries := seal(t, event("a"), event("b"))
	fields := entries[1].ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		chain := trace.Chain{RunID: "run"}
		ok(t, chain.FollowFull(entries[0]))
		cleared, changed := proto.CloneOf(entries[1]), proto.CloneOf(entries[1])
		cleared.ProtoReflect().Clear(field)
		switch field.Kind() {
		case protoreflect.StringKind:
			m := changed.ProtoReflect()
			m.Set(field, protoreflect.ValueOfString(m.Get(field).String()+" "))
		case protoreflect.MessageKind:
			changed.Timestamp.Nanos++
		default:
			changed.Sequence++
		}
		if chain.Follow(changed) == nil || chain.FollowFull(cleared) == nil {
			t.Fatalf("a change to %s went unnoticed", field.Name())
		}
		ok(t, chain.FollowFull(entries[1]))
	}
}

func TestAnEntryOfAnotherHistoryBreaksTheChain(t *testing.T) {
	chain := trace.Chain{RunID: "run"}
	ok(t, chain.Follow(seal(t, event("a"))[0]))
	if chain.Follow(seal(t, event("forged"), event("b"))[1]) == nil {
		t.Error("it was followed")
	}
}

func TestTheWithheldPartIsSaltedAndOptional(t *testing.T) {
	entries := seal(t, event("a"), event("a"))
	if entries[0].WithheldDigest == entries[1].WithheldDigest {
		t.Error("equal text has equal digests, which would confirm a guess")
	}
	entries[0].Withheld = ""
	ok(t, (&trace.Chain{RunID: "run"}).Follow(entries[0]))
}

func TestAnEventNeedsABody(t *testing.T) {
	_, err := new(trace.Chain).Seal(new(pb.Event), epoch)
	if err == nil || trace.Name(new(pb.Event)) != "" {
		t.Error("an event with no body was sealed or named")
	}
}

func TestOpenQuotesNothing(t *testing.T) {
	for _, entry := range []*pb.Entry{
		{Event: "secret", Payload: `{}`},
		{Event: "withheld", Payload: `{}`},
		{Event: "decision", Payload: `{"secret":1}`},
		{Event: "decision", Payload: `{}`, Withheld: `{"secret":1}`},
	} {
		if _, err := trace.Open(entry); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%v: got %v", entry, err)
		}
	}
}
