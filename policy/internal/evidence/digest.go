package evidence

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/recorded"
	"example.com/interlock/policy/internal/jsonval"
)

// A source with ids: digest names each result by its content. So an id that comes
// again is no old item delivered twice, but the same value read again.

const (
	digestPrefix = "sha256:"
	// keyRecordID keeps the id that an item came with, such as a row's number, if its
	// source declares a field of this name.
	keyRecordID = "record_id"
)

// nameByDigest gives an item its digest for an id, in place of its own, which may be nil.
func (s *Source) nameByDigest(fields map[string]*structpb.Value, own *structpb.Value) {
	if recorded.IsRejectedUpdate(own) {
		return
	}
	if own != nil && s.Declares(keyRecordID) && !s.isReplayed(fields, own.GetStringValue()) {
		fields[keyRecordID] = own
	}
	fields[KeyID] = structpb.NewStringValue(s.digest(fields))
}

// isReplayed reports whether an item is one that replay sends back under the id that it
// was given, or a stand-in with none.
func (s *Source) isReplayed(fields map[string]*structpb.Value, id string) bool {
	return strings.HasPrefix(id, s.digest(fields)) ||
		strings.HasPrefix(id, digestPrefix) && fields[keyRecordID] != nil ||
		s.isStandIn(&structpb.Struct{Fields: fields})
}

// tellSecretsApart gives an id of its own to a result that differs from an earlier one
// only in a secret, which the digest leaves out.
func (b *batch) tellSecretsApart(a *arrival) {
	id := ID(a.content)
	earlier := b.trusted[id]
	if held := b.held.trustedByID[id]; held != nil {
		earlier = held.Content
	}
	if earlier == nil || !b.catalog.HasSecrets || a.agreesWith(earlier) {
		return
	}
	sealed := sha256.Sum256([]byte(jsonval.Canonical(a.source.vouchedPart(a.content))))
	id = fmt.Sprintf("%s.%x", id, sealed[:8])
	a.item = withID(a.item, id)
	a.content = withID(a.content, id)
}

func withID(item *structpb.Struct, id string) *structpb.Struct {
	fields := maps.Clone(item.Fields)
	fields[KeyID] = structpb.NewStringValue(id)
	return &structpb.Struct{Fields: fields}
}

// renamed returns an item whose content has changed under the digest of what is left,
// which is the id that replay will give it.
func (s *Source) renamed(item *structpb.Struct) *structpb.Struct {
	if recorded.IsRejectedUpdate(item.Fields[KeyID]) {
		return item
	}
	return withID(item, s.digest(item.Fields))
}

// digest is an id that stands for the declared content of an item.
func (s *Source) digest(fields map[string]*structpb.Value) string {
	content := map[string]*structpb.Value{KeySource: fields[KeySource], KeyMetric: fields[KeyMetric]}
	for i := range s.Fields {
		if f := &s.Fields[i]; !f.IsSecret() { // this digest has no key
			content[f.Name] = f.declaredPart(fields[f.Name])
		}
	}
	sum := sha256.Sum256([]byte(jsonval.Canonical(&structpb.Struct{Fields: content})))
	return fmt.Sprintf("%s%x", digestPrefix, sum[:16])
}

// twinKey is the same for results that differ only in their free text, and empty for an
// item that can have no such twin. Twins have an id each, so that a model can quote
// them, but conditions and quotas count them as one: otherwise whoever wrote the text
// would choose how many items there are.
func (s *Source) twinKey(content *structpb.Struct) string {
	if !s.DigestIDs || !s.hasFreeText || !strings.HasPrefix(ID(content), digestPrefix) {
		return ""
	}
	return jsonval.Canonical(s.vouchedPart(content))
}
