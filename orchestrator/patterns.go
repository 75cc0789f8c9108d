package orchestrator

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/actions"
	"example.com/interlock/orchestrator/internal/backing"
	pb "example.com/interlock/proto/interlock/v1"
)

// WithTools returns a copy of pack that also lists, by name, each of the scenario's tools
// that only a pattern or shadow mode lets in. A model cannot be offered a pattern.
func (s *Scenario) WithTools(pack *pb.Pack) *pb.Pack {
	listing := proto.CloneOf(pack)
	for _, name := range slices.Sorted(maps.Keys(s.spec.Tools)) {
		a := actions.Named(pack, name)
		if a == nil || actions.Listed(pack, name) != nil {
			continue
		}
		if actions.TakesAnyArguments(pack, a) {
			a.Parameters = s.tool(name).parameters()
		}
		listing.Actions = append(listing.Actions, a)
	}
	return listing
}

// parameters returns a schema of the arguments that the tool's placeholders name.
func (t *tool) parameters() *structpb.Struct {
	names := t.command().Placeholders()
	for _, template := range t.templates() {
		names = append(names, backing.Placeholders(template)...)
	}
	properties := map[string]any{}
	for _, name := range names {
		properties[name] = map[string]any{"type": "string"}
	}
	delete(properties, "target")
	// It cannot fail: the names were read as UTF-8.
	schema, _ := structpb.NewStruct(map[string]any{"type": "object", "properties": properties})
	return schema
}
