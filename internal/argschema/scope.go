package argschema

import (
	"maps"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/interlock/internal/document"
)

// recursiveAnchor is the name of a $recursiveAnchor, which no $dynamicAnchor can have.
const recursiveAnchor = "#"

// A resource is a document, or a schema with an $id and all that is inside it.
type resource struct {
	anchors map[string]*node // the dynamic ones
}

// linkResources gives each node its resource, which the library does not export.
func (l *linker) linkResources(compiler *jsonschema.Compiler) {
	for path, keywords := range document.Schemas(l.written) {
		if keywords["$id"] == nil && keywords["$dynamicAnchor"] == nil {
			continue
		}
		// All that can apply has compiled already, so what fails here is never used.
		if s, err := compiler.Compile(document.SchemaLocation(path)); err == nil {
			l.link(s)
		}
	}
	resources := map[string]*resource{}
	for location, n := range l.nodes {
		root := l.resourceRoot(location)
		anchor := n.compiled.DynamicAnchor
		if n.compiled.RecursiveAnchor && location == root {
			anchor = recursiveAnchor
		}
		if anchor == "" {
			continue
		}
		if resources[root] == nil {
			resources[root] = &resource{map[string]*node{}}
		}
		resources[root].anchors[anchor] = n
	}
	for location, n := range l.nodes {
		n.resource = resources[l.resourceRoot(location)]
	}
}

// resourceRoot returns the location of the resource that holds another location.
func (l *linker) resourceRoot(location string) string {
	for !strings.HasSuffix(location, "#") {
		if n := l.nodes[location]; n != nil && n.compiled.ID != "" {
			break
		}
		location = location[:strings.LastIndexByte(location, '/')]
	}
	return location
}

// A scope is what each dynamic anchor means at a point in a check: the outermost
// resource that has an anchor decides. A scope is made once, so that results can be
// remembered by its address.
type scope struct {
	anchors map[string]*node
	inner   map[*resource]*scope
}

// enter returns the scope inside r.
func (c *check) enter(outer *scope, r *resource) *scope {
	if r == nil {
		return outer
	}
	if inner := outer.inner[r]; inner != nil {
		return inner
	}
	anchors := maps.Clone(r.anchors)
	maps.Copy(anchors, outer.anchors)
	c.spend(4*stepsToRemember + 2*len(anchors))
	inner := outer
	if len(anchors) > len(outer.anchors) {
		inner = &scope{anchors: anchors}
	}
	if outer.inner == nil {
		outer.inner = map[*resource]*scope{}
	}
	outer.inner[r] = inner
	return inner
}

func (s *scope) resolve(ref reference) *node {
	if target := s.anchors[ref.anchor]; target != nil {
		return target
	}
	return ref.target
}
