package authzen

import (
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/argschema"
)

// digestBytes is the length of the digest that holds an approval to ignored properties.
const digestBytes = 12

// ignoredProperties returns those of the action and the resource that the arguments lack, or nil.
func ignoredProperties(asked *evaluation, arguments *structpb.Struct) object {
	fixed := object{"resource": nil, "context": nil}
	if len(asked.resource.properties) > 0 {
		fixed["resource"] = object{"properties": asked.resource.properties}
	}
	return asObject(leftOut(beside(asked.actionProperties, fixed), structpb.NewStructValue(arguments)))
}

// leftOut returns the members, at any depth, that were sent and not kept. It is nil if there are none.
func leftOut(sent any, kept *structpb.Value) any {
	if kept == nil {
		return sent
	}
	members := object{}
	for name, value := range asObject(sent) {
		if lost := leftOut(value, kept.GetStructValue().GetFields()[name]); lost != nil {
			members[name] = lost
		}
	}
	for i, element := range asList(sent) {
		if lost := leftOut(element, kept.GetListValue().GetValues()[i]); lost != nil {
			members[strconv.Itoa(i)] = lost
		}
	}
	if len(members) == 0 {
		return nil
	}
	return members
}

// describeIgnored hides a property that has the name of any action's secret.
func (d *declarations) describeIgnored(ignored object) string {
	shown := maps.Clone(ignored)
	for _, action := range d.spec.Actions {
		for _, name := range action.Secrets {
			if shown[name] != nil {
				shown[name] = "[SECRET]"
			}
		}
	}
	return "The pack ignores these properties: " + argschema.Canonical(shown)
}

// digestOf is keyed, since a property may hold a value that the record must not give away.
func digestOf(ignored object, key []byte) string {
	text := "authzen " + argschema.Canonical(ignored)
	sum, _ := hkdf.Key(sha256.New, key, nil, text, digestBytes) // it fails only for too long a digest
	return hex.EncodeToString(sum)
}
