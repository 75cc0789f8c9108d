package redaction

import (
	"encoding/hex"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/redact"
	"example.com/interlock/policy/internal/jsonval"
)

// A Redactor replaces each match with a mark. The zero value changes nothing.
type Redactor struct {
	Finder *redact.Finder
	// Digest returns a keyed digest of a text. If it is nil, the marks are plain.
	Digest func(text string) []byte
}

// Text returns text with a mark in the place of each match.
func (r Redactor) Text(text string) string { return r.named("", text) }

// named is Text for the value of a field, whose name can give a credential away.
func (r Redactor) named(name, text string) string {
	if r.Finder == nil {
		return text
	}
	return redact.Replace(text, r.Finder.FindInField(name, text), func(match redact.Match) string {
		return r.markOf(match.Kind, match.Value)
	})
}

// Value is Text for the strings, keys and numbers in v. With no match, it returns v itself.
func (r Redactor) Value(v *structpb.Value) *structpb.Value { return r.Field("", v) }

// Field is Value for one that has a name.
func (r Redactor) Field(name string, v *structpb.Value) *structpb.Value {
	if r.Finder == nil {
		return v
	}
	return jsonval.Censor{Text: r.Text, Named: r.named, Figure: r.figure}.ApplyTo(name, v)
}

// figure puts one mark in the place of a number that holds a match: its other digits would be
// no number.
func (r Redactor) figure(digits string) string {
	if matches := r.Finder.Find(digits); matches != nil {
		return r.markOf(matches[0].Kind, digits)
	}
	return digits
}

func (r Redactor) markOf(kind, value string) string {
	mark := redact.Mark{Kind: kind}
	if r.Digest != nil {
		mark.Digest = hex.EncodeToString(r.Digest(value)[:redact.DigestBytes])
	}
	return mark.String()
}
