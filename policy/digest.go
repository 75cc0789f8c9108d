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
	if own != nil && s.declares(kept) && own.GetStringValue() != s.digest(fields) {
		fields[kept] = own
	}
	fields[keyID] = structpb.NewStringValue(s.digest(fields))
}

// renamed returns an event whose content has changed under the digest of what is left,
// which is the id that replay will give it.
func (s *source) renamed(event *structpb.Struct) *structpb.Struct {
	fields := maps.Clone(event.Fields)
	fields[keyID] = structpb.NewStringValue(s.digest(fields))
	return &structpb.Struct{Fields: fields}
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
