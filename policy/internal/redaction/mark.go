package redaction

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/jsonval"
)

const (
	markPrefix  = "[REDACTED:"
	kindPattern = `[\w-]{1,64}`
	digestBytes = 16
)

var digestMark = regexp.MustCompile(
	fmt.Sprintf(`%s(%s):[0-9a-f]{%d}\]`, regexp.QuoteMeta(markPrefix), kindPattern, 2*digestBytes))

func mark(kind string) string { return markPrefix + kind + "]" }

// markWithDigest has no space in it, so that a task can be seen to hold it whole.
func markWithDigest(kind string, digest []byte) string {
	return fmt.Sprintf("%s%s:%x]", markPrefix, kind, digest[:digestBytes])
}

// HasDigest reports whether text has a mark with a digest.
func HasDigest(text string) bool {
	return strings.Contains(text, markPrefix) && digestMark.MatchString(text)
}

func hasDigestOf(kind, text string) bool {
	isOfKind := func(found []string) bool { return found[1] == kind }
	return HasDigest(text) && slices.ContainsFunc(digestMark.FindAllStringSubmatch(text, -1), isOfKind)
}

var digestRemover = jsonval.Censor{Text: func(text string) string {
	if !HasDigest(text) {
		return text
	}
	return digestMark.ReplaceAllString(text, mark("${1}"))
}}

// WithoutDigests returns v with plain marks. If it has no other, that is v itself.
func WithoutDigests(v *structpb.Value) *structpb.Value { return digestRemover.Apply(v) }

// Among returns the names of the arguments from which something was redacted.
func Among(arguments *structpb.Struct) []string {
	return slices.DeleteFunc(packspec.Names(arguments.GetFields()), func(name string) bool {
		v := arguments.Fields[name]
		return WithoutDigests(v) == v
	})
}
