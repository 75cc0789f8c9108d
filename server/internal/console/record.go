package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// shownRecords is how many records of a list are shown before the rest is folded away.
const shownRecords = 8

// A record is one item of evidence, as a page shows it.
type record struct {
	// Anchor is its id in the page, if anything can link to it.
	Anchor     string
	ID, Source string
	// Trust is "trusted", "untrusted" or "rejected".
	Trust       string
	Quarantined bool
	// Marked says that the model saw flagged text of it, behind a notice.
	Marked bool
	Fields []field
	// Reasons say why it, or a part of it, was withheld.
	Reasons []*pb.Reason
}

type field struct {
	Name  string
	Value *structpb.Value
}

// Quarantined reports whether the screen replaced the field.
func (f field) Quarantined() bool { return f.Value.GetStringValue() == pb.Quarantined }

// Long reports whether the field needs a line of its own.
func (f field) Long() bool {
	nested := f.Value.GetStructValue() != nil || f.Value.GetListValue() != nil
	return nested || len(f.Value.GetStringValue()) > 28
}

// readingFields are the fields that make a reading, in the order that one is read.
var readingFields = []string{"metric", "value", "unit", "previous_value"}

// fieldsOf returns the fields of a reading first, then the short ones, by name.
func fieldsOf(s *structpb.Struct) (fields []field) {
	for _, name := range slices.Sorted(maps.Keys(s.GetFields())) {
		fields = append(fields, field{name, s.Fields[name]})
	}
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(a.rank(), b.rank()) })
	return fields
}

func (f field) rank() int {
	if f.Long() {
		return len(readingFields) + 1
	}
	if i := slices.Index(readingFields, f.Name); i >= 0 {
		return i
	}
	return len(readingFields)
}

// inHeading reports whether a record shows the field in its heading, not among the others.
func (f field) inHeading() bool {
	return f.Name == "id" || f.Name == "source" || f.Name == "trusted"
}

func idOf(item *structpb.Struct) string { return item.Fields["id"].GetStringValue() }

// itemsOf returns the evidence that a bundle admits, the trusted first.
func itemsOf(bundle *pb.Bundle) []*structpb.Struct {
	return slices.Concat(bundle.GetTrustedTelemetry(), bundle.GetUntrusted().GetEvents())
}

// recordOf takes an admitted item, in which the server has set "trusted".
func recordOf(item *structpb.Struct, anchorPrefix string) *record {
	r := &record{
		Anchor: anchorPrefix + idOf(item),
		ID:     idOf(item),
		Source: item.Fields["source"].GetStringValue(),
		Trust:  "untrusted",
		Fields: slices.DeleteFunc(fieldsOf(item), field.inHeading),
	}
	if item.Fields["trusted"].GetBoolValue() {
		r.Trust = "trusted"
	}
	r.Quarantined = slices.ContainsFunc(r.Fields, field.Quarantined)
	return r
}

// rejectedRecord names an item that had no id by its place in the request.
func rejectedRecord(w *pb.Withholding) *record {
	id := w.EventId
	if id == "" {
		id = fmt.Sprintf("events[%d]", w.Index)
	}
	return &record{ID: id, Trust: "rejected", Reasons: []*pb.Reason{w.Reason}}
}

type records []*record

// recordsOf returns what became of a batch of items: those admitted, then the rest.
func recordsOf(bundle *pb.Bundle, withholdings []*pb.Withholding) records {
	var all records
	admitted := map[string]*record{}
	for _, item := range itemsOf(bundle) {
		r := recordOf(item, "record-")
		all = append(all, r)
		admitted[r.ID] = r
	}
	for _, w := range withholdings {
		if w.Rejected {
			all = append(all, rejectedRecord(w))
			continue
		}
		if r := admitted[w.EventId]; r != nil {
			r.Reasons = append(r.Reasons, w.Reason)
			r.Quarantined = r.Quarantined || w.Reason.GetCode() == pb.CodeFieldQuarantined
			r.Marked = r.Marked || isMark(w)
		}
	}
	return all
}

// First returns the records that are shown at once.
func (rs records) First() records { return rs[:min(len(rs), shownRecords)] }

// Rest returns the others.
func (rs records) Rest() records { return rs[len(rs.First()):] }

// Flagged counts the records that were quarantined, marked or rejected.
func (rs records) Flagged() (n int) {
	for _, r := range rs {
		if r.Quarantined || r.Marked || r.Trust == "rejected" {
			n++
		}
	}
	return n
}
