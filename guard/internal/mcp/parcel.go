package mcp

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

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

// A parcel gathers what a tool server's message may pass on. The message is built
// anew, and each string in it is one of texts, which Interlock's view overwrites.
// So whatever this package does not know of is left behind.
type parcel struct {
	passes     []string // the kinds of content that need no screen
	texts      []*string
	structured any
	unscreened []string // describes what passes unscreened, for the record
	notes      []string // what is left out
	binary     bool     // whether there was any such content, passed or not

	textLeft, binaryLeft int
}

func newParcel(a *pb.Action) *parcel {
	return &parcel{passes: a.GetMcpUnscreened(), textLeft: maxTextBytes, binaryLeft: maxBinaryBytes}
}

func (p *parcel) leaveOut(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); len(p.notes) < maxNotes && !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

func (p *parcel) note() string { return strings.Join(p.notes, "; ") }

// add takes in the strings of one item, cut to fit. It reports whether there was
// any room for the item.
func (p *parcel) add(texts ...*string) bool {
	const capped = "the result is capped at %d MiB of text, and the rest is left out; ask for less at a time"
	if p.textLeft <= 0 {
		p.leaveOut(capped, maxTextBytes>>20)
		return false
	}
	for _, text := range texts {
		if len(*text) > p.textLeft {
			p.leaveOut(capped, maxTextBytes>>20)
			*text, p.textLeft = strings.ToValidUTF8((*text)[:p.textLeft], ""), 0
		}
		if *text != "" {
			p.texts, p.textLeft = append(p.texts, text), p.textLeft-len(*text)
		}
	}
	p.textLeft -= itemBytes
	return true
}

// addBinary is add for an item that no screen can read.
func (p *parcel) addBinary(kind string, data []byte, texts ...*string) bool {
	switch p.binary = true; {
	case !slices.Contains(p.passes, kind):
		p.leaveOut("%s content is withheld, because it cannot be screened", kind)
	case len(data) > p.binaryLeft:
		p.leaveOut("%s content is left out, because the result is capped at %d MiB of it", kind, maxBinaryBytes>>20)
	case p.add(texts...):
		p.binaryLeft -= len(data)
		p.unscreened = append(p.unscreened, fmt.Sprintf("%s of %d bytes, sha256:%x", kind, len(data), sha256.Sum256(data)))
		return true
	}
	return false
}

// imageKind takes an image that is made of text, such as SVG, for a blob.
func imageKind(mimeType string) string {
	if strings.Contains(strings.ToLower(mimeType), "xml") {
		return "blob"
	}
	return "image"
}

// content returns the copy of a block that may pass, or nil.
func (p *parcel) content(block mcp.Content) mcp.Content {
	switch sent := block.(type) {
	case *mcp.TextContent:
		if c := (&mcp.TextContent{Text: sent.Text}); p.add(&c.Text) {
			return c
		}
	case *mcp.ImageContent:
		if c := (&mcp.ImageContent{Data: sent.Data, MIMEType: sent.MIMEType}); p.addBinary(imageKind(c.MIMEType), c.Data, &c.MIMEType) {
			return c
		}
	case *mcp.AudioContent:
		if c := (&mcp.AudioContent{Data: sent.Data, MIMEType: sent.MIMEType}); p.addBinary("audio", c.Data, &c.MIMEType) {
			return c
		}
	case *mcp.ResourceLink:
		c := &mcp.ResourceLink{URI: sent.URI, Name: sent.Name, Title: sent.Title, Description: sent.Description, MIMEType: sent.MIMEType, Size: sent.Size}
		if p.add(&c.URI, &c.Name, &c.Title, &c.Description, &c.MIMEType) {
			return c
		}
	case *mcp.EmbeddedResource:
		if c := p.resource(sent.Resource); c != nil {
			return &mcp.EmbeddedResource{Resource: c}
		}
	default:
		p.leaveOut("content of a kind that has no place here is left out")
	}
	return nil
}

func (p *parcel) resource(sent *mcp.ResourceContents) *mcp.ResourceContents {
	if sent == nil {
		return nil
	}
	c := &mcp.ResourceContents{URI: sent.URI, MIMEType: sent.MIMEType, Text: sent.Text, Blob: sent.Blob}
	if texts := []*string{&c.URI, &c.MIMEType, &c.Text}; c.Blob == nil && p.add(texts...) || c.Blob != nil && p.addBinary("blob", c.Blob, texts...) {
		return c
	}
	return nil
}

// structure takes in a JSON value, whole or not at all. Call it last.
func (p *parcel) structure(value any) {
	if value == nil {
		return
	}
	switch encoded, _ := json.Marshal(value); { // it has just been read from JSON
	case p.binary:
		p.leaveOut("the structured part is left out, because it may repeat what cannot be screened")
	case len(encoded) > maxTextBytes:
		p.leaveOut("the structured part is left out, because it is past the limit of %d MiB", maxTextBytes>>20)
	case string(encoded) != "null":
		p.structured = value
	}
}

// wrap makes a reply of a parcel. build is called once the screened view has taken
// the place of all that the parcel holds.
func wrap[R any](p *parcel, build func(note string) R) reply[R] {
	record := struct {
		Text       []*string `json:"text,omitempty"`
		Structured any       `json:"structured,omitempty"`
		Unscreened []string  `json:"unscreened,omitempty"`
	}{p.texts, p.structured, p.unscreened}
	return reply[R]{interlock.Noted{Result: record, Note: p.note()}, func(view *pb.RecordOutcomeResponse) (none R, _ error) {
		fields := view.Result.GetStructValue().GetFields()
		texts := fields["text"].GetListValue().GetValues()
		if view.Result == nil || len(texts) != len(p.texts) {
			cause := "it could not be screened"
			for _, w := range view.Withholdings {
				cause = w.Reason.GetMessage()
			}
			return none, errors.New("the call ran, but its result is withheld: " + cause)
		}
		for i, text := range texts {
			*p.texts[i] = text.GetStringValue()
		}
		p.structured = fields["structured"].AsInterface()
		return build(view.Note), nil
	}}
}
