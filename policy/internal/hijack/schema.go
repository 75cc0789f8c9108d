package hijack

import (
	"slices"
	"strings"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
)

// A slot is a place in a call that can hold a value, and what a schema leaves of the choice.
type slot struct {
	place    condition.Place
	limit    condition.Limit
	isScalar bool // whether it holds no list or object
	isNumber bool
}

// Past these, what is left of an argument is one free slot.
const (
	maxSchemaDepth = 16
	maxSchemaSteps = 2000
)

// A schemaReader finds the slots of one argument. Whatever fits the schema lies within them. A
// keyword that it does not read can only refuse more.
type schemaReader struct {
	root  map[string]any
	steps int
	open  []string // the references that are being followed
}

func object(value any) map[string]any { o, _ := value.(map[string]any); return o }
func list(value any) []any            { l, _ := value.([]any); return l }

func (r *schemaReader) slots(written any, place condition.Place, depth int) []slot {
	r.steps++
	schema := object(written)
	if depth > maxSchemaDepth || r.steps > maxSchemaSteps || isResource(schema) {
		return []slot{{place: place}}
	}
	if written == false {
		return []slot{{place: place, limit: condition.Impossible}}
	}
	if ref, isRef := schema["$ref"].(string); isRef { // older drafts ignore what is beside it
		return r.slotsOfReference(ref, place, depth)
	}
	if schema["enum"] != nil || schema["const"] != nil && r.hasConst() {
		return []slot{{place: place, limit: condition.Known}}
	}

	// A value fits each of these, so any one will do.
	views := [][]slot{r.slotsOfTypes(schema, place, depth)}
	for _, part := range list(schema["allOf"]) {
		views = append(views, r.slots(part, place, depth+1))
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if alternatives := list(schema[keyword]); alternatives != nil {
			views = append(views, r.slotsOfAny(alternatives, place, depth))
		}
	}
	return slices.MinFunc(views, func(a, b []slot) int { return vagueness(a, place) - vagueness(b, place) })
}

// slotsOfReference takes a schema to be free where it comes round to itself.
func (r *schemaReader) slotsOfReference(ref string, place condition.Place, depth int) []slot {
	if slices.Contains(r.open, ref) {
		return []slot{{place: place}}
	}
	r.open = append(r.open, ref)
	slots := r.slots(r.resolve(ref), place, depth+1)
	r.open = r.open[:len(r.open)-1]
	return slots
}

// vagueness is least for slots that are all limited, and most for a value that could be anything.
func vagueness(slots []slot, place condition.Place) (most int) {
	for _, s := range slots {
		switch {
		case s.limit != condition.Free:
		case s.isScalar || len(s.place) > len(place):
			most = max(most, 1)
		default:
			most = 2
		}
	}
	return most
}

// slotsOfAny is for a value that fits one of some schemas. What one says of a member is void if
// another leaves the whole free.
func (r *schemaReader) slotsOfAny(alternatives []any, place condition.Place, depth int) (slots []slot) {
	for _, alternative := range alternatives {
		if r.steps > maxSchemaSteps {
			return []slot{{place: place}}
		}
		next := r.slots(alternative, place, depth+1)
		slots = append(outsideFree(slots, next), outsideFree(next, slots)...)
	}
	return slots
}

// outsideFree returns the slots that lie within none of the free ones among some others.
func outsideFree(slots, others []slot) []slot {
	return slices.DeleteFunc(slices.Clone(slots), func(s slot) bool {
		return slices.ContainsFunc(others, func(whole slot) bool {
			n := len(whole.place)
			isAround := n < len(s.place) && slices.Equal(whole.place, s.place[:n])
			return isAround && whole.limit == condition.Free && !whole.isScalar
		})
	})
}

func (r *schemaReader) slotsOfTypes(schema map[string]any, place condition.Place, depth int) (slots []slot) {
	types := list(schema["type"])
	if types == nil {
		types = []any{schema["type"]}
	}
	for _, kind := range types {
		switch kind {
		case "null":
			slots = append(slots, slot{place: place, limit: condition.Known})
		case "number", "integer":
			number := slot{place: place, limit: limitOfNumber(schema), isScalar: true, isNumber: true}
			slots = append(slots, number)
		case "string", "boolean":
			slots = append(slots, slot{place: place, isScalar: true})
		case "array":
			elements := append(slices.Clone(list(schema["prefixItems"])), schema["items"])
			element := inside(place, condition.Step{IsElement: true})
			slots = append(slots, r.slotsOfAny(elements, element, depth)...)
		case "object":
			slots = append(slots, r.slotsOfObject(schema, place, depth)...)
		default:
			slots = append(slots, slot{place: place})
		}
	}
	return slots
}

func limitOfNumber(schema map[string]any) condition.Limit {
	for _, keyword := range []string{"maximum", "exclusiveMaximum"} {
		if _, isSet := schema[keyword].(float64); isSet {
			return condition.Bounded
		}
	}
	return condition.Free
}

// slotsOfObject has the whole as a slot too, unless the schema names all its members.
func (r *schemaReader) slotsOfObject(schema map[string]any, place condition.Place, depth int) (slots []slot) {
	members := object(schema["properties"])
	for _, name := range packspec.Names(members) {
		member := inside(place, condition.Step{Member: name})
		slots = append(slots, r.slots(members[name], member, depth+1)...)
	}
	switch {
	case isOpen(schema):
		return append(slots, slot{place: place})
	case slots == nil:
		return []slot{{place: place, limit: condition.Known}}
	}
	return slots
}

func isOpen(schema map[string]any) bool {
	return schema["additionalProperties"] != false || schema["patternProperties"] != nil
}

func inside(place condition.Place, step condition.Step) condition.Place {
	return append(slices.Clip(place), step)
}

// hasConst reports whether the schema's draft has that keyword.
func (r *schemaReader) hasConst() bool {
	draft, _ := r.root["$schema"].(string)
	return !strings.Contains(draft, "draft-04")
}

// isResource reports whether a part of a schema could have a draft and references of its own.
func isResource(schema map[string]any) bool {
	return slices.ContainsFunc([]string{"$id", "id", "$schema"}, func(keyword string) bool {
		_, isSet := schema[keyword].(string)
		return isSet
	})
}

// resolve follows a plain pointer. For any other reference it returns nil, which anything fits.
func (r *schemaReader) resolve(ref string) any {
	path, isPointer := strings.CutPrefix(ref, "#/")
	if !isPointer || strings.ContainsAny(path, "%~") {
		return nil
	}
	var found any = r.root
	for name := range strings.SplitSeq(path, "/") {
		found = object(found)[name]
		if isResource(object(found)) {
			return nil
		}
	}
	return found
}

// pathOf writes a place within the arguments.
func pathOf(place condition.Place) string {
	path := place[1].Member
	for _, step := range place[2:] {
		if step.IsElement {
			path += "[]"
		} else {
			path += "." + step.Member
		}
	}
	return path
}
