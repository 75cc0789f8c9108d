package argschema

import (
	"cmp"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/interlock/internal/document"
)

// A node is one schema of a document, in the same form whatever its draft.
type node struct {
	compiled *jsonschema.Schema
	resource *resource // nil unless the resource that it is in has dynamic anchors

	// What it asks of the value itself.
	own           valueKeywords
	price         price
	unknownFormat *UnknownFormat

	// Schemas for the same value.
	refs                       []reference
	allOf, anyOf, oneOf        []*node
	not, when, then, otherwise *node
	dependents                 []dependent

	// Schemas for the members of an object.
	properties                           map[string]*node
	patterns                             []patternProperty
	otherProperties                      additional
	propertyNames, unevaluatedProperties *node

	// Schemas for the items of an array.
	prefixItems                []*node
	otherItems                 additional
	contains, unevaluatedItems *node
}

// A reference is a $ref or, if it has an anchor, a $dynamicRef or a $recursiveRef.
type reference struct {
	target *node
	anchor string
}

// A dependent is a schema that applies to an object if it has a key.
type dependent struct {
	key    string
	schema *node
}

type patternProperty struct {
	pattern jsonschema.Regexp
	schema  *node
}

// An additional is what additionalProperties or additionalItems says, if anything.
type additional struct {
	stated, forbidden bool
	schema            *node
}

// A linker makes the nodes of a document.
type linker struct {
	written map[string]any
	nodes   map[string]*node         // by location
	unknown map[string]UnknownFormat // by location

	hasDynamicRef, hasUnevaluated bool
}

// link returns the node of s, having made those of all that it leads to.
func (l *linker) link(s *jsonschema.Schema) *node {
	if s == nil {
		return nil
	}
	if n := l.nodes[s.Location]; n != nil {
		return n
	}
	n := &node{compiled: s, own: valueKeywordsOf(s), price: priceOf(s)}
	l.nodes[s.Location] = n
	l.linkReferences(n, s)
	if s.Ref != nil && s.DraftVersion < 2019 {
		return n // these drafts ignore whatever stands beside a $ref
	}
	if path, ours := document.SchemaPath(s.Location); ours {
		n.unknownFormat = l.noteFormat(path, objectAt(l.written, path))
	}
	n.allOf = l.linkEach(s.AllOf)
	n.anyOf = l.linkEach(s.AnyOf)
	n.oneOf = l.linkEach(s.OneOf)
	n.not = l.link(s.Not)
	n.when = l.link(s.If)
	n.then = l.link(s.Then)
	n.otherwise = l.link(s.Else)
	l.linkObject(n, s)
	l.linkArray(n, s)
	if s.UnevaluatedProperties != nil || s.UnevaluatedItems != nil {
		l.hasUnevaluated = true
	}
	return n
}

func (l *linker) linkEach(schemas []*jsonschema.Schema) []*node {
	nodes := make([]*node, len(schemas))
	for i, s := range schemas {
		nodes[i] = l.link(s)
	}
	return nodes
}

func (l *linker) linkReferences(n *node, s *jsonschema.Schema) {
	add := func(target *jsonschema.Schema, anchor string, dynamic bool) {
		ref := reference{target: l.link(target)}
		if dynamic {
			ref.anchor = anchor
			l.hasDynamicRef = true
		}
		n.refs = append(n.refs, ref)
	}
	if s.Ref != nil {
		add(s.Ref, "", false)
	}
	if s.RecursiveRef != nil {
		add(s.RecursiveRef, recursiveAnchor, s.RecursiveRef.RecursiveAnchor)
	}
	if d := s.DynamicRef; d != nil {
		add(d.Ref, d.Anchor, d.Anchor != "" && d.Anchor == d.Ref.DynamicAnchor)
	}
}

// linkObject sorts what the library holds in maps: the order of work decides
// where it stops.
func (l *linker) linkObject(n *node, s *jsonschema.Schema) {
	n.properties = make(map[string]*node, len(s.Properties))
	for key, schema := range s.Properties {
		n.properties[key] = l.link(schema)
	}
	for pattern, schema := range s.PatternProperties {
		n.patterns = append(n.patterns, patternProperty{pattern, l.link(schema)})
	}
	slices.SortFunc(n.patterns, func(a, b patternProperty) int {
		return cmp.Compare(a.pattern.String(), b.pattern.String())
	})
	for _, key := range slices.Sorted(maps.Keys(s.DependentSchemas)) {
		n.dependents = append(n.dependents, dependent{key, l.link(s.DependentSchemas[key])})
	}
	for _, key := range slices.Sorted(maps.Keys(s.Dependencies)) {
		if schema, ok := s.Dependencies[key].(*jsonschema.Schema); ok {
			n.dependents = append(n.dependents, dependent{key, l.link(schema)})
		}
	}
	n.otherProperties = l.linkAdditional(s.AdditionalProperties)
	n.propertyNames = l.link(s.PropertyNames)
	n.unevaluatedProperties = l.link(s.UnevaluatedProperties)
}

func (l *linker) linkArray(n *node, s *jsonschema.Schema) {
	switch items := s.Items.(type) {
	case []*jsonschema.Schema:
		n.prefixItems = l.linkEach(items)
		n.otherItems = l.linkAdditional(s.AdditionalItems)
	case *jsonschema.Schema:
		n.otherItems = l.linkAdditional(items)
	default:
		n.prefixItems = l.linkEach(s.PrefixItems)
		n.otherItems = l.linkAdditional(s.Items2020)
	}
	n.contains = l.link(s.Contains)
	n.unevaluatedItems = l.link(s.UnevaluatedItems)
}

func (l *linker) linkAdditional(keyword any) additional {
	switch keyword := keyword.(type) {
	case bool:
		return additional{stated: true, forbidden: !keyword}
	case *jsonschema.Schema:
		return additional{stated: keyword != nil, schema: l.link(keyword)}
	}
	return additional{}
}
