// Package actions finds what a pack says of a tool, for a host that has only the API's
// description of that pack. It decides nothing: the server matches each call for itself.
package actions

import (
	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/packspec"
	pb "example.com/interlock/proto/interlock/v1"
)

// Listed returns the action that a pack declares by this very name, or nil.
func Listed(pack *pb.Pack, name string) *pb.Action {
	for _, a := range pack.GetActions() {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// Named returns the action that a call of this name could be allowed as, or nil. Where that
// is a pattern, the result is a copy of it under the name. A pack in shadow mode also has
// an empty action for a name that it forgot.
func Named(pack *pb.Pack, name string) *pb.Action {
	if a := Listed(pack, name); a != nil {
		return a
	}
	for _, pattern := range pack.GetActionPatterns() {
		if packspec.Matches(pattern.Name, name) {
			a := proto.CloneOf(pattern)
			a.Name = name
			return a
		}
	}
	if pack.GetShadow() && packspec.Matches(packspec.Wildcard, name) {
		return &pb.Action{Name: name}
	}
	return nil
}

// TakesAnyArguments reports whether a pack leaves open the parameters of an action that
// [Named] returned. One that it lists with no parameters takes none.
func TakesAnyArguments(pack *pb.Pack, a *pb.Action) bool {
	return a.Parameters == nil && Listed(pack, a.Name) == nil
}
