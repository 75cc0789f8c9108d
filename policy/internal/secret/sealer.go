// Package secret keeps a pack's secrets out of everything that is recorded or shown.
//
// Secrets are sealed on the way in: the rest of the core sees only their digests, and so
// replay needs no key. Tools and models repeat what they are given, so all that a run
// takes in later is searched for them too. What a pack redacts goes out by the same door.
package secret

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/echo"
	"example.com/interlock/internal/lazy"
	"example.com/interlock/internal/redact"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/redaction"
	pb "example.com/interlock/proto/interlock/v1"
)

// Known is what a run knows of the secrets that it has been given: their prints, from
// which a secret can be recognized but not read. The zero value knows none.
type Known struct {
	prints   []string
	finder   *echo.Finder // nil until an operation with a key needs it
	recalled int          // how many of the prints the finder has
}

// Apply folds in the prints that were recorded with an event.
func (k *Known) Apply(withheld *pb.Withheld) {
	k.prints = append(k.prints, withheld.GetSecretPrints()...)
}

// A Sealer seals the input of one operation, and changes nothing in its run. A nil one
// leaves everything as it is, which suits a pack with no secrets, and a record.
type Sealer struct {
	runID  string
	key    []byte
	store  *evidence.Store
	finder *echo.Finder
	prints []string // of the secrets that are new to the run

	redacted *redact.Finder // nil if the pack redacts nothing
}

// Sealer returns the sealer of an operation on a run.
func (k *Known) Sealer(runID string, key []byte, store *evidence.Store, redacted *redact.Finder) *Sealer {
	s := &Sealer{runID: runID, key: key, store: store, redacted: redacted}
	if k.finder == nil {
		k.finder = echo.New(s.mac("prints", ""))
	}
	for _, print := range k.prints[k.recalled:] {
		k.finder.Recall(print)
	}
	k.recalled = len(k.prints)
	s.finder = k.finder.Fork()
	return s
}

// fork returns a sealer that knows what s does. The run keeps nothing that it learns.
func (s *Sealer) fork() *Sealer {
	return &Sealer{runID: s.runID, key: s.key, store: s.store, finder: s.finder.Fork(), redacted: s.redacted}
}

// mac is another in each run, so that no caller can test guesses in a run of its own,
// and another for each purpose. That of secrets' digests is empty, and must stay so:
// open runs hold them.
func (s *Sealer) mac(purpose, text string) []byte {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(s.runID + purpose + "\n" + text))
	return mac.Sum(nil)
}

// digest returns what stands for a secret string. A value of any other kind is
// emptied, and is then refused for its kind.
func (s *Sealer) digest(v *structpb.Value) *structpb.Value {
	switch jsonval.Kind(v) {
	case jsonval.String:
		digest := s.mac("", v.GetStringValue())[:16]
		return structpb.NewStringValue(fmt.Sprintf("[SECRET: hidden, digest %x]", digest))
	case jsonval.Number:
		return structpb.NewNumberValue(0)
	case jsonval.Object:
		return jsonval.Of(nil)
	case jsonval.Array:
		return structpb.NewListValue(new(structpb.ListValue))
	}
	return v
}

var digestPattern = lazy.Regexp(`\[SECRET: hidden, digest [0-9a-f]{32}\]`)

// WithoutDigests returns sealed text as it would be in any run: its marks say that a secret or a
// kind of value stood there, and no longer which.
func WithoutDigests(text string) string {
	if strings.Contains(text, "[SECRET: ") {
		text = digestPattern().ReplaceAllLiteralString(text, evidence.Concealed)
	}
	return redaction.WithoutDigests(structpb.NewStringValue(text)).GetStringValue()
}

// maxParts bounds what is learned from a secret that came as a list or an object.
const maxParts = 8

// learn has the sealer look for a secret from now on.
func (s *Sealer) learn(v *structpb.Value) {
	var parts []string
	for part := range jsonval.Scalars(v) {
		switch jsonval.Kind(part) {
		case jsonval.String:
			parts = append(parts, part.GetStringValue())
		case jsonval.Number:
			parts = append(parts, echo.Figure(part.GetNumberValue()))
		}
	}
	slices.Sort(parts)
	for _, part := range parts[:min(len(parts), maxParts)] {
		s.prints = append(s.prints, s.finder.Learn(part)...)
	}
}

// WithPrints adds what has been learned to the withheld part of the operation's event.
func (s *Sealer) WithPrints(withheld *pb.Withheld) *pb.Withheld {
	if s == nil || s.prints == nil {
		return withheld
	}
	if withheld == nil {
		withheld = new(pb.Withheld)
	}
	withheld.SecretPrints = s.prints
	return withheld
}

func (s *Sealer) text(text string) string { return s.finder.Replace(text, evidence.Concealed) }

func (s *Sealer) repeats(text string) bool { return s.text(text) != text }

func (s *Sealer) figure(digits string) string {
	if s.repeats(digits) {
		return evidence.Concealed
	}
	return digits
}

// withoutSecrets returns v without the secrets that it repeats.
func (s *Sealer) withoutSecrets(v *structpb.Value) *structpb.Value {
	if s.finder.IsEmpty() {
		return v
	}
	return jsonval.Censor{Text: s.text, Figure: s.figure, Mark: evidence.Concealed}.Apply(v)
}

// Value returns v without the secrets that it repeats, and redacted.
func (s *Sealer) Value(v *structpb.Value) *structpb.Value {
	if s == nil {
		return v
	}
	return s.plain().Value(s.withoutSecrets(v))
}

// field is Value for a key that the pack does not declare, and what is under it.
func (s *Sealer) field(key string, v *structpb.Value) (string, *structpb.Value) {
	if s.repeats(key) {
		return evidence.Concealed, structpb.NewStringValue(evidence.Concealed)
	}
	return s.plain().Text(key), s.plain().Field(key, s.withoutSecrets(v))
}

// Note returns a note as Value would, and still within its limit.
func (s *Sealer) Note(note string) string {
	if s == nil {
		return note
	}
	if sealed := s.plain().Text(s.text(note)); len(sealed) <= pb.MaxNoteBytes {
		return sealed
	}
	return evidence.Concealed
}

// ConcealResult keeps out of the record whatever an action that handles a secret said in
// reply, evidence aside: an error can quote its input in a form that no search finds.
func ConcealResult(result *pb.ActionResult, withheld *pb.Withheld) {
	if jsonval.HasText(result.Result) {
		result.Result = structpb.NewStringValue(evidence.Concealed)
	}
	if result.Note != "" {
		result.Note = evidence.Concealed
	}
	if withheld != nil {
		withheld.Result = nil
		withheld.Note = ""
	}
}
