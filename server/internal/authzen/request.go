package authzen

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	maxBodyBytes = 1 << 20
	// maxDiscardedBytes is how much more of a body is read, so that its sender hears the refusal.
	maxDiscardedBytes = 64 << 20
)

// approvalKey is the member of a context that names an approval to spend.
const approvalKey = "approval_id"

// An object is a JSON object whose numbers are still text, as json.Number.
type object = map[string]any

func asObject(v any) object {
	members, _ := v.(object)
	return members
}

func asList(v any) []any {
	elements, _ := v.([]any)
	return elements
}

// An evaluation is one question. None of its objects is nil, and items of a batch share them.
type evaluation struct {
	subject, resource entity
	action            string
	actionProperties  object
	context           object // without the approval's id
	approvalID        string
}

// An entity is a subject or a resource.
type entity struct {
	kind, id   string
	properties object
}

// parseBody decodes twice. Only protojson refuses a repeated key and broken Unicode, which
// a gateway may have read in another way, and only encoding/json keeps a number's digits.
func parseBody(text []byte) (object, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, malformed("the body is empty; send a JSON object with subject, action and resource")
	}
	if err := protojson.Unmarshal(text, new(structpb.Struct)); err != nil {
		cause := strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:"))
		cause = strings.ToValidUTF8(cause, "\ufffd") // it may quote the body
		return nil, malformed("the body is not a well-formed JSON object: %.200s", cause)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var body object
	if err := decoder.Decode(&body); err != nil {
		return nil, malformed("the body is not a well-formed JSON object: %v", err)
	}
	return body, nil
}

// readEvaluation ignores each member that the standard does not name.
func readEvaluation(sent object) (*evaluation, error) {
	var r reader
	e := &evaluation{subject: r.entity(sent, "subject")}
	r.notEmpty(e.subject.id, "subject.id")

	action := required[object](&r, sent, "action")
	e.action = required[string](&r, action, "action.name")
	r.notEmpty(e.action, "action.name")
	e.actionProperties = r.optionalObject(action, "action.properties")

	e.resource = r.entity(sent, "resource") // its id is empty for one that is yet to be made

	e.context = maps.Clone(r.optionalObject(sent, "context"))
	e.approvalID = optional[string](&r, e.context, "context."+approvalKey)
	delete(e.context, approvalKey)
	return e, r.err()
}

// A reader takes members out of objects, and keeps the first fault. Each member is named by
// its path from the request, such as subject.id. One that is null counts as absent.
type reader struct{ fault *failure }

func (r *reader) fail(path, message string) {
	r.fault = cmp.Or(r.fault, malformed("%s: %s", path, message))
}

func (r *reader) err() error {
	if r.fault == nil {
		return nil
	}
	return r.fault
}

func (r *reader) entity(parent object, path string) entity {
	sent := required[object](r, parent, path)
	kind := required[string](r, sent, path+".type")
	r.notEmpty(kind, path+".type")
	return entity{
		kind:       kind,
		id:         required[string](r, sent, path+".id"),
		properties: r.optionalObject(sent, path+".properties"),
	}
}

func (r *reader) notEmpty(text, path string) {
	if text == "" {
		r.fail(path, "it is empty")
	}
}

func (r *reader) optionalObject(parent object, path string) object {
	if sent := optional[object](r, parent, path); sent != nil {
		return sent
	}
	return object{}
}

func required[T any](r *reader, parent object, path string) T {
	if parent[lastKey(path)] == nil {
		var want T
		r.fail(path, "it is missing; send "+typeName(want))
	}
	return optional[T](r, parent, path)
}

func optional[T any](r *reader, parent object, path string) T {
	sent := parent[lastKey(path)]
	value, fits := sent.(T)
	if sent != nil && !fits {
		r.fail(path, "it is "+typeName(sent)+"; send "+typeName(value))
	}
	return value
}

func lastKey(path string) string { return path[strings.LastIndex(path, ".")+1:] }

func typeName(v any) string {
	switch v.(type) {
	case object:
		return "an object"
	case []any:
		return "an array"
	case string:
		return "a string"
	case json.Number:
		return "a number"
	case bool:
		return "a boolean"
	}
	return "null"
}
