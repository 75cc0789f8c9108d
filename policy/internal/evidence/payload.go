package evidence

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/jsonval"
)

// wholeDocument is the path of the events in a document that is one event.
const wholeDocument = "."

func (s *Source) compilePayload(c *compile.Context, spec *packspec.Source) {
	p := spec.Payload
	if p == nil {
		return
	}
	s.payload = p
	paths := map[string]string{"events": p.Events, "incident_id": p.IncidentID, "module": p.Module}
	for key, path := range paths {
		if path == "" || key == "events" && path == wholeDocument {
			continue
		}
		names := strings.Split(path, ".")
		if slices.Contains(names, "") || names[0] == "$" || strings.ContainsAny(path, "[]*") {
			c.Fault(p.At(key), fmt.Sprintf("source %s: %q is not a path", s.Name, path),
				"write the keys that lead there from the top of the document, as in data.items")
		}
	}
	const hint = "conditions read the module: have the host set it in the incident"
	switch {
	case p.Module == "":
	case !s.Trusted:
		c.Fault(p.At("module"), "source "+s.Name+" is not trusted, so it cannot name the module", hint)
	case !s.IsAlwaysTrusted():
		c.Fault(p.At("module"), "source "+s.Name+" has trusted_when, so it cannot name the module", hint)
	}
}

// settlePayloads keeps a document's shape, which its writer chooses, from deciding its trust. If
// sources of both kinds have a payload, those of actions' results read only those results.
func (cat *Catalog) settlePayloads(c *compile.Context) {
	differs := func(s *Source) bool { return s.Trusted != cat.inPayloads[0].Trusted }
	if !slices.ContainsFunc(cat.inPayloads, differs) {
		return
	}
	for _, action := range c.Policy.Actions {
		isItsResult := func(s *Source) bool { return s.Name == action.Result }
		cat.inPayloads = slices.DeleteFunc(cat.inPayloads, isItsResult)
	}
	if i := slices.IndexFunc(cat.inPayloads, differs); i >= 0 {
		const format = "sources %s and %s both take a payload, and only one of them is trusted"
		first, other := cat.inPayloads[0], cat.inPayloads[i]
		c.Fault(other.payload.KeyAt(), fmt.Sprintf(format, first.Name, other.Name),
			"an outsider could shape a document to pass for the other's; "+
				"send one's events with their source named")
	}
}

// A Payload is what a larger document holds.
type Payload struct {
	Source *Source
	// Items have no id unless the document gave them one.
	Items []*structpb.Struct
	// IncidentID and Module are nil if the source or the document has none.
	IncidentID, Module *structpb.Value
}

// ReadPayload finds the source of a document by its shape, and returns what it holds. Its
// error is a *LimitError, or says why no one source fits.
func (cat *Catalog) ReadPayload(doc *structpb.Struct) (Payload, error) {
	s, err := cat.sourceOfPayload(doc)
	if err != nil {
		return Payload{}, err
	}
	elements, count := s.elementsIn(doc)
	if count > maxResultItems {
		return Payload{}, &LimitError{"events", count, maxResultItems}
	}
	p := Payload{
		Source:     s,
		IncidentID: lookUp(doc, s.payload.IncidentID),
		Module:     lookUp(doc, s.payload.Module),
	}
	for _, element := range elements {
		p.Items = append(p.Items, s.payloadItem(element))
	}
	return p, nil
}

func (cat *Catalog) sourceOfPayload(doc *structpb.Struct) (*Source, error) {
	if len(cat.inPayloads) == 0 {
		return nil, errors.New("no source of the pack says where its events are in one; " +
			"give a source a payload key, or send events, each with its id and source")
	}
	fitting := narrowed(cat.inPayloads, func(s *Source) bool { return s.eventsIn(doc) != nil })
	if fitting[0].eventsIn(doc) == nil {
		return nil, errors.New("it has no events where a source expects them: " + places(fitting))
	}
	fitting = narrowed(fitting, func(s *Source) bool { return s.payload.Events != wholeDocument })
	fitting = narrowed(fitting, func(s *Source) bool {
		elements, _ := s.elementsIn(doc)
		return slices.ContainsFunc(elements, s.hasRequiredFields)
	})
	if len(fitting) > 1 {
		return nil, errors.New("it could be from several sources: " + places(fitting) +
			"; give them different paths or required fields, or send events that name their source")
	}
	return fitting[0], nil
}

// narrowed returns the sources that pass a test or, if none does, all of them.
func narrowed(sources []*Source, passes func(*Source) bool) []*Source {
	passing := slices.DeleteFunc(slices.Clone(sources), func(s *Source) bool { return !passes(s) })
	if len(passing) == 0 {
		return sources
	}
	return passing
}

func places(sources []*Source) string {
	var all []string
	for _, s := range sources {
		all = append(all, fmt.Sprintf("%s at %q", s.Name, s.payload.Events))
	}
	return strings.TrimSpace(document.Choices("", all))
}

// hasRequiredFields reports whether an element has what every item of the source must,
// whatever the values are. Free text has no say.
func (s *Source) hasRequiredFields(element *structpb.Value) bool {
	fields := element.GetStructValue().GetFields()
	if fields != nil && s.isValueMap(element.GetStructValue()) {
		return true
	}
	return !slices.ContainsFunc(s.Fields, func(f Field) bool {
		return !f.optional && !f.free && jsonval.IsNull(fields[f.Name])
	})
}

// elementsIn is elementsOf for what a document has where the source's items belong.
func (s *Source) elementsIn(doc *structpb.Struct) (_ []*structpb.Value, count int) {
	events := s.eventsIn(doc)
	if jsonval.IsNull(events) {
		return nil, 0
	}
	return s.elementsOf(events)
}

// eventsIn returns what a document has where the source's items belong: a list or a map of them,
// one alone, or null for none. If it has none of those, that is nil.
func (s *Source) eventsIn(doc *structpb.Struct) *structpb.Value {
	v := jsonval.Of(doc)
	if s.payload.Events != wholeDocument {
		v = lookUp(doc, s.payload.Events)
	}
	switch jsonval.Kind(v) {
	case jsonval.Array, jsonval.Object, jsonval.Null:
		return v
	}
	return nil
}

// lookUp returns the value at a path, or nil. A key may have dots of its own.
func lookUp(object *structpb.Struct, path string) *structpb.Value {
	if object == nil || path == "" {
		return nil
	}
	for i := range len(path) {
		if path[i] != '.' {
			continue
		}
		if v := lookUp(object.Fields[path[:i]].GetStructValue(), path[i+1:]); v != nil {
			return v
		}
	}
	return object.Fields[path]
}

// payloadItem makes an element an item of this source, whatever source and trust it claims.
func (s *Source) payloadItem(element *structpb.Value) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	s.copyElement(fields, element)
	fields[KeyTrusted] = structpb.NewBoolValue(s.Trusted)
	if own := fields[KeyID]; own != nil && s.DigestIDs {
		delete(fields, KeyID)
		if s.Declares(keyRecordID) {
			fields[keyRecordID] = own
		}
	}
	return &structpb.Struct{Fields: fields}
}

// WithIDs gives an id to each item that has none and whose source has a payload. It is made
// of the number of the run's event, and not of the content, since an alert that fires again
// is news.
func (cat *Catalog) WithIDs(items []*structpb.Struct, sequence uint32) []*structpb.Struct {
	if len(cat.inPayloads) == 0 {
		return items
	}
	named := slices.Clone(items)
	count := 0
	for i, item := range items {
		if s := cat.SourceOf(item); s != nil && s.payload != nil && jsonval.IsNull(item.Fields[KeyID]) {
			count++
			named[i] = withID(item, fmt.Sprintf("EVENT-%d.%d", sequence, count))
		}
	}
	return named
}
