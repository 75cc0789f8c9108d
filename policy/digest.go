package policy

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
)

// A source with ids: digest names each result by its content. So an id that comes
// again is no old event delivered twice, but the same value read again.

const digestPrefix = "sha256:"

// rename gives an event its digest for an id. The id that it came with, such as
// a row's number, is kept if the source declares a field for it.
func (s *source) rename(fields map[string]*structpb.Value, own *structpb.Value) {
	const kept = "record_id"
	if own != nil && s.declares(kept) {
		// Replay sends an event back under the id that it was given, or a stand-in with none.
		id := own.GetStringValue()
		given := strings.HasPrefix(id, s.digest(fields)) || strings.HasPrefix(id, digestPrefix) && fields[kept] != nil
		if !given && !s.isStandIn(&structpb.Struct{Fields: fields}) {
			fields[kept] = own
		}
	}
	fields[keyID] = structpb.NewStringValue(s.digest(fields))
}

// tellSecretsApart gives an id of its own to a result that differs from an earlier one
// only in a secret, which the digest leaves out.
func (b *batch) tellSecretsApart(a *arrival) {
	id := idOf(a.content)
	earlier := b.trusted[id]
	if held := b.held.trustedByID[id]; held != nil {
		earlier = held.content
	}
	if earlier == nil || !b.pack.secrets.any() || a.agreesWith(earlier) {
		return
	}
	sealed := sha256.Sum256([]byte(canonical(a.source.vouchedPart(a.content))))
	id = fmt.Sprintf("%s.%x", id, sealed[:8])
	a.event, a.content = withID(a.event, id), withID(a.content, id)
}

func withID(event *structpb.Struct, id string) *structpb.Struct {
	fields := maps.Clone(event.Fields)
	fields[keyID] = structpb.NewStringValue(id)
	return &structpb.Struct{Fields: fields}
}

// renamed returns an event whose content has changed under the digest of what is left,
// which is the id that replay will give it.
func (s *source) renamed(event *structpb.Struct) *structpb.Struct {
	return withID(event, s.digest(event.Fields))
}

// digest is an id that stands for the declared content of an event.
func (s *source) digest(fields map[string]*structpb.Value) string {
	content := map[string]*structpb.Value{keySource: fields[keySource], keyMetric: fields[keyMetric]}
	for _, f := range s.fields {
		if f.kind != "secret" { // this digest has no key
			content[f.name] = fields[f.name]
		}
	}
	sum := sha256.Sum256([]byte(canonical(&structpb.Struct{Fields: content})))
	return fmt.Sprintf("%s%x", digestPrefix, sum[:16])
}

// twinKey is the same for results that differ only in their free text, and empty for an
// event that can have no such twin. Twins have an id each, so that a model can quote
// them, but conditions and quotas count them as one: otherwise whoever wrote the text
// would choose how many events there are.
func (s *source) twinKey(content *structpb.Struct) string {
	if !s.digestIDs || len(s.vouched) == len(s.fields) || !strings.HasPrefix(idOf(content), digestPrefix) {
		return ""
	}
	return canonical(s.vouchedPart(content))
}
