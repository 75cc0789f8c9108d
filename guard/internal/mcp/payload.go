package mcp

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

const (
	// maxTextBytes bounds the text of a result, and again its structured part.
	maxTextBytes = 1 << 20
	// maxBinaryBytes bounds what passes unscreened in one result.
	maxBinaryBytes = 6 << 20
	// itemBytes is what each item costs beside its text, so that empty ones add up.
	itemBytes = 32
	maxNotes  = 10
)

// A payload gathers what a tool server's message may pass on. The message is built
// anew, and each string in it is one of texts, which Interlock's view overwrites.
// So whatever this package does not know of is left behind.
type payload struct {
	unscreenedKinds []string // the kinds of content that the pack passes with no screen

	texts      []*string
	structured any
	unscreened []string // describes what passes unscreened, for the record
	notes      []string // what is left out
	sawBinary  bool     // whether it passed or not

	textLeft   int
	binaryLeft int
}

func newPayload(action *pb.Action) *payload {
	return &payload{
		unscreenedKinds: action.GetMcpUnscreened(),
		textLeft:        maxTextBytes,
		binaryLeft:      maxBinaryBytes,
	}
}

func (p *payload) leaveOut(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if len(p.notes) < maxNotes && !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

func (p *payload) note() string { return strings.Join(p.notes, "; ") }

// add takes in the strings of one item, cut to fit. It reports whether there was
// any room for the item.
func (p *payload) add(texts ...*string) bool {
	const capped = "the result is capped at %d MiB of text, and the rest is left out; " +
		"ask for less at a time"
	if p.textLeft <= 0 {
		p.leaveOut(capped, maxTextBytes>>20)
		return false
	}
	for _, text := range texts {
		if len(*text) > p.textLeft {
			p.leaveOut(capped, maxTextBytes>>20)
			*text = strings.ToValidUTF8((*text)[:p.textLeft], "")
			p.textLeft = 0
		}
		if *text != "" {
			p.texts = append(p.texts, text)
			p.textLeft -= len(*text)
		}
	}
	p.textLeft -= itemBytes
	return true
}

// addBinary is add for an item that no screen can read.
func (p *payload) addBinary(kind string, data []byte, texts ...*string) bool {
	p.sawBinary = true
	if !slices.Contains(p.unscreenedKinds, kind) {
		p.leaveOut("%s content is withheld, because it cannot be screened", kind)
		return false
	}
	if len(data) > p.binaryLeft {
		p.leaveOut("%s content is left out, because the result is capped at %d MiB of it",
			kind, maxBinaryBytes>>20)
		return false
	}
	if !p.add(texts...) {
		return false
	}
	p.binaryLeft -= len(data)
	description := fmt.Sprintf("%s of %d bytes, sha256:%x", kind, len(data), sha256.Sum256(data))
	p.unscreened = append(p.unscreened, description)
	return true
}

// addStructured takes in a JSON value, whole or not at all. Call it last.
func (p *payload) addStructured(value any) {
	if value == nil {
		return
	}
	encoded, _ := json.Marshal(value) // it has just been read from JSON
	switch {
	case p.sawBinary:
		p.leaveOut("the structured part is left out, because it may repeat what cannot be screened")
	case len(encoded) > maxTextBytes:
		p.leaveOut("the structured part is left out, because it is past the limit of %d MiB",
			maxTextBytes>>20)
	case string(encoded) != "null":
		p.structured = value
	}
}

// record returns the payload as Interlock is to record and screen it.
func (p *payload) record() interlock.Noted {
	result := struct {
		Text       []*string `json:"text,omitempty"`
		Structured any       `json:"structured,omitempty"`
		Unscreened []string  `json:"unscreened,omitempty"`
	}{p.texts, p.structured, p.unscreened}
	return interlock.Noted{Result: result, Note: p.note()}
}

// overwrite puts Interlock's view of the record in place of all that the payload holds.
func (p *payload) overwrite(view *pb.RecordOutcomeResponse) error {
	if err := withheldByRule(view); err != nil {
		return err
	}
	fields := view.Result.GetStructValue().GetFields()
	texts := fields["text"].GetListValue().GetValues()
	if view.Result == nil || len(texts) != len(p.texts) {
		cause := "it could not be screened"
		if n := len(view.Withholdings); n > 0 {
			cause = view.Withholdings[n-1].Reason.GetMessage()
		}
		return errors.New("the call ran, but its result is withheld: " + cause)
	}
	for i, text := range texts {
		*p.texts[i] = text.GetStringValue()
	}
	p.structured = fields["structured"].AsInterface()
	return nil
}

// withheldByRule returns the server's notice as an error, if that is all that may pass of a result.
func withheldByRule(view *pb.RecordOutcomeResponse) error {
	if notice, isText := view.Result.GetKind().(*structpb.Value_StringValue); isText {
		return errors.New(notice.StringValue)
	}
	return nil
}

// A builder finishes a result once its payload is screened. The note says what was
// left out, if anything.
type builder[R any] func(note string) R

// screenedReply makes a reply of a payload.
func screenedReply[R any](p *payload, build builder[R]) reply[R] {
	return reply[R]{
		record: p.record(),
		build: func(view *pb.RecordOutcomeResponse) (R, error) {
			if err := p.overwrite(view); err != nil {
				var none R
				return none, err
			}
			return build(view.Note), nil
		},
	}
}
