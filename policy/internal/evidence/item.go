// Package evidence decides what a run admits of the items that it is sent, and holds
// what it has admitted. (Packs and the API call an item an event.)
//
// A [Catalog] is what a pack declares. [Store.Sort] reads the items of one call, and
// says what to record without changing anything. [Store.Apply] folds that record in.
// Secrets have been sealed before an item gets here.
package evidence

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/redaction"
	pb "example.com/interlock/proto/interlock/v1"
)

// The keys that every item may have, whatever its source declares.
const (
	KeyID      = "id"
	KeySource  = "source"
	KeyTrusted = "trusted"
	KeyMetric  = "metric"
)

// What stands in an item for something that may not.
const (
	// Concealed stands for text that repeats a secret, or that might.
	Concealed = "[SECRET: not recorded]"
	// ConcealedID begins the id that an item gets in place of one that repeats a secret.
	ConcealedID = "SECRET:"
	// withheldText stands for a field of free text that could not be kept.
	withheldText = "[WITHHELD: this text could not be kept]"
	// hiddenText stands for each field of a result that a rule withheld.
	hiddenText = "[WITHHELD: a rule keeps this result from the model]"
)

// ID returns an item's id, or "" if it has none.
func ID(item *structpb.Struct) string { return item.GetFields()[KeyID].GetStringValue() }

// Texts returns the strings in an item's own fields, in no order.
func Texts(item *structpb.Struct) []string {
	var texts []string
	for key, v := range item.GetFields() {
		if key == KeyID || key == KeySource {
			continue
		}
		for scalar := range jsonval.Scalars(v) {
			if text := scalar.GetStringValue(); text != "" {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// IsPlaceholder reports whether text stands for something that was taken out.
func IsPlaceholder(text string) bool {
	return text == pb.Quarantined || text == withheldText || text == hiddenText ||
		strings.HasPrefix(text, Concealed)
}

func isConcealed(v *structpb.Value) bool { return strings.HasPrefix(v.GetStringValue(), Concealed) }

// isStoodIn reports whether v is not the value that was sent, because that repeated a secret or
// was redacted.
func isStoodIn(v *structpb.Value) bool {
	return isConcealed(v) || redaction.HasDigest(v.GetStringValue())
}

// unfit returns the reason, if any, that an item cannot even be stored.
func unfit(item *structpb.Struct) *pb.Reason { return pastLimits(jsonval.Measure(item)) }

func pastLimits(size int, fault error) *pb.Reason {
	switch {
	case errors.Is(fault, jsonval.ErrTooDeep):
		return &pb.Reason{
			Code:    pb.CodeEventTooLarge,
			Message: "the event " + fault.Error(),
			Hint:    "flatten it",
		}
	case fault != nil:
		return &pb.Reason{
			Code:    pb.CodeEventMalformed,
			Message: "the event " + fault.Error(),
			Hint:    "send only what JSON can hold",
		}
	case size > pb.MaxEventBytes:
		return &pb.Reason{
			Code:    pb.CodeEventTooLarge,
			Message: fmt.Sprintf("the event is %d bytes, and the limit is %d", size, pb.MaxEventBytes),
			Hint:    "split or shorten it",
		}
	}
	return nil
}
