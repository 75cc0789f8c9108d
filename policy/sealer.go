package policy

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/echo"
	pb "example.com/interlock/proto/interlock/v1"
)

// Secrets are sealed on the way in: everything else in this package sees only their
// digests, and so replay needs no key. Tools and models repeat what they are given, so
// all that a run takes in later is searched for them too.

// concealed stands for text that repeats a secret, or that might.
const concealed = "[SECRET: not recorded]"

// echoes is what a run knows of the secrets that it has been given.
type echoes struct {
	prints   []string
	finder   *echo.Finder // nil until an operation with a key needs it
	recalled int          // how many of the prints the finder has
}

// A sealer seals the input of one operation, and changes nothing in its run. A nil one
// has nothing to do: the pack has no secrets, or the input is a record.
type sealer struct {
	run    *Run
	finder *echo.Finder
	prints []string // of the secrets that are new to the run
}

func (r *Run) sealer() *sealer {
	if !r.pack.secrets.any() || r.replaying || len(r.caller.Key) == 0 {
		return nil
	}
	known := &r.echoes
	if known.finder == nil {
		known.finder = echo.New(r.mac("prints", ""))
	}
	for _, print := range known.prints[known.recalled:] {
		known.finder.Recall(print)
	}
	known.recalled = len(known.prints)
	return &sealer{run: r, finder: known.finder.Fork()}
}

// keyed returns an error if a secret could arrive with no key to seal it.
func (r *Run) keyed() error {
	if r.pack.secrets.any() && len(r.caller.Key) == 0 && !r.replaying {
		return invalid("", "the pack has secrets, and the caller has no key for their digests")
	}
	return nil
}

// mac is another in each run, so that no caller can test guesses in a run of its own,
// and another for each purpose. That of secrets' digests is empty, and must stay so:
// open runs hold them.
func (r *Run) mac(purpose, text string) []byte {
	mac := hmac.New(sha256.New, r.caller.Key)
	mac.Write([]byte(r.id + purpose + "\n" + text))
	return mac.Sum(nil)
}

// digest returns what stands for a secret string. A value of any other kind is
// emptied, and is then refused for its kind.
func (s *sealer) digest(v *structpb.Value) *structpb.Value {
	switch kindOf(v) {
	case "string":
		return structpb.NewStringValue(fmt.Sprintf("[SECRET: hidden, digest %x]", s.run.mac("", v.GetStringValue())[:16]))
	case "number":
		return structpb.NewNumberValue(0)
	case "object":
		return object(nil)
	case "array":
		return structpb.NewListValue(new(structpb.ListValue))
	}
	return v
}

// maxSecretParts bounds what is learned from a secret that came as a list or an object.
const maxSecretParts = 8

// learn has the run look for a secret from now on.
func (s *sealer) learn(v *structpb.Value) {
	var parts []string
	for part := range scalars(v) {
		switch kindOf(part) {
		case "string":
			parts = append(parts, part.GetStringValue())
		case "number":
			parts = append(parts, echo.Figure(part.GetNumberValue()))
		}
	}
	slices.Sort(parts)
	for _, part := range parts[:min(len(parts), maxSecretParts)] {
		s.prints = append(s.prints, s.finder.Learn(part)...)
	}
}

// aside returns a sealer that knows what s does, and whose lessons the run does not keep.
func (s *sealer) aside() *sealer { return &sealer{run: s.run, finder: s.finder.Fork()} }

// keep adds what has been learned to the withheld part of the operation's event.
func (s *sealer) keep(withheld *pb.Withheld) *pb.Withheld {
	if s == nil || s.prints == nil {
		return withheld
	}
	if withheld == nil {
		withheld = new(pb.Withheld)
	}
	withheld.SecretPrints = s.prints
	return withheld
}

func (s *sealer) text(text string) string { return s.finder.Replace(text, concealed) }

func (s *sealer) repeats(text string) bool { return s.text(text) != text }

func (s *sealer) censor() censor { return censor{text: s.text, figure: s.repeats, mark: concealed} }

// value returns v without the secrets that it repeats.
func (s *sealer) value(v *structpb.Value) *structpb.Value {
	if s == nil {
		return v
	}
	return s.censor().apply(v)
}

// note returns a note without the secrets that it repeats, and still within its limit.
func (s *sealer) note(note string) string {
	if s == nil {
		return note
	}
	if sealed := s.text(note); len(sealed) <= pb.MaxNoteBytes {
		return sealed
	}
	return concealed
}

// conceal keeps out of the record whatever an action that handles a secret said in
// reply, evidence aside: an error can quote its input in a form that no search finds.
func conceal(e *pb.Event) {
	result := e.GetActionResult()
	if hasText(result.Result) {
		result.Result = structpb.NewStringValue(concealed)
	}
	if result.Note != "" {
		result.Note = concealed
	}
	if e.Withheld != nil {
		e.Withheld.Result, e.Withheld.Note = nil, ""
	}
}
