package packspec_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/schemas"
)

// A schema is the part of JSON Schema that says what shape a value has.
type schema struct {
	Ref        string            `json:"$ref"`
	Defs       map[string]schema `json:"$defs"`
	Type       any
	Const      any
	Enum       []any
	Required   []string
	Properties map[string]schema
	Others     json.RawMessage `json:"additionalProperties"`
	Items      *schema
}

// types lists the JSON types that the schema accepts.
func (s schema) types() []any {
	switch t := s.Type.(type) {
	case string:
		return []any{t}
	case []any:
		return t
	}
	if _, isNumber := s.Const.(float64); isNumber {
		return []any{"integer"}
	}
	return []any{"string"} // an enum
}

func policySchema(t *testing.T) schema {
	var root schema
	if err := json.Unmarshal([]byte(schemas.Policy), &root); err != nil {
		t.Fatal(err)
	}
	return root
}

// jsonTypes are those that a kind of Go value can hold.
var jsonTypes = map[reflect.Kind][]any{
	reflect.String:  {"string"},
	reflect.Bool:    {"boolean"},
	reflect.Int:     {"integer"},
	reflect.Uint32:  {"integer"},
	reflect.Float64: {"integer", "number"},
	reflect.Slice:   {"array"},
	reflect.Map:     {"object"},
	reflect.Struct:  {"object"},
}

type comparison struct {
	*testing.T
	defs map[string]schema
}

func (c comparison) value(path string, s schema, model reflect.Type) {
	if name, ok := strings.CutPrefix(s.Ref, "#/$defs/"); ok {
		s = c.defs[name]
	}
	if model == reflect.TypeFor[*structpb.Value]() || model.Kind() == reflect.Interface {
		return // it holds anything
	}
	if model == reflect.TypeFor[packspec.FieldType]() {
		return // it has no keys of its own
	}
	if model.Kind() == reflect.Pointer {
		model = model.Elem()
	}
	isHeld := func(t any) bool { return slices.Contains(jsonTypes[model.Kind()], t) }
	if !slices.ContainsFunc(s.types(), isHeld) {
		c.Errorf("%s is %v in the schema, and %s in the model", path, s.types(), model)
		return
	}
	switch model.Kind() {
	case reflect.Struct:
		c.object(path, s, model)
	case reflect.Slice:
		c.value(path+"[]", *s.Items, model.Elem())
	case reflect.Map:
		var values schema
		_ = json.Unmarshal(s.Others, &values) // absent if they may be anything
		c.value(path+".*", values, model.Elem())
	}
}

func (c comparison) object(path string, s schema, model reflect.Type) {
	if string(s.Others) != "false" {
		c.Errorf("%s takes keys that the model would drop", path)
	}
	inModel := map[string]bool{}
	for field := range model.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "" {
			continue
		}
		inModel[key] = true
		property, inSchema := s.Properties[key]
		if !inSchema {
			c.Errorf("%s.%s is in the model, and not in the schema", path, key)
			continue
		}
		if slices.Contains(s.Required, key) == (options == "omitzero") {
			c.Errorf("%s.%s must be either required in the schema, or omitzero in the model", path, key)
		}
		c.value(path+"."+key, property, field.Type)
	}
	for key := range s.Properties {
		if !inModel[key] {
			c.Errorf("%s.%s is in the schema, and not in the model", path, key)
		}
	}
}

func TestTheSchemaAndTheModelHaveTheSameKeys(t *testing.T) {
	root := policySchema(t)
	comparison{t, root.Defs}.value("policy", root, reflect.TypeFor[packspec.Policy]())
}

func TestTheSchemaHasTheSeveritiesInOrder(t *testing.T) {
	var want []any
	for _, severity := range packspec.Severities {
		want = append(want, string(severity))
	}
	if diff := cmp.Diff(want, policySchema(t).Defs["severity"].Enum); diff != "" {
		t.Error(diff)
	}
}
