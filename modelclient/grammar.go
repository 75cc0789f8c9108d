package modelclient

import (
	"bytes"
	"encoding/json"
	"slices"
)

// maxRepetitions is the largest bound on a length that is sent. llama.cpp's
// grammars spell a bound out as that many rules, and refuse 2000.
const maxRepetitions = 1000

// forGrammar removes from a schema what llama.cpp, alone or inside Ollama,
// cannot turn into a grammar. A pattern that is not anchored fails the request,
// and one with \d, or a large maxLength, crashes Ollama's runner. The result
// accepts more than the schema did, which is safe: the policy checks the reply.
//
// Members keep their order, because a grammar makes the model write them in it.
func forGrammar(schema json.RawMessage) json.RawMessage {
	return rewriteMembers(schema, keywordForGrammar)
}

// keywordForGrammar returns the value that a keyword is to have, or nil to drop it.
func keywordForGrammar(keyword string, value json.RawMessage) json.RawMessage {
	switch keyword {
	case "pattern":
		return nil
	case "minLength", "maxLength", "minItems", "maxItems":
		var bound float64
		if err := json.Unmarshal(value, &bound); err == nil && bound > maxRepetitions {
			return nil
		}
	case "properties", "$defs", "definitions":
		return rewriteMembers(value, func(_ string, schema json.RawMessage) json.RawMessage {
			return forGrammar(schema)
		})
	case "items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf":
		return eachForGrammar(value)
	}
	return value
}

// eachForGrammar applies forGrammar to one schema, or to each of a list.
func eachForGrammar(value json.RawMessage) json.RawMessage {
	var schemas []json.RawMessage
	if err := json.Unmarshal(value, &schemas); err != nil {
		return forGrammar(value)
	}
	for i, schema := range schemas {
		schemas[i] = forGrammar(schema)
	}
	list, _ := json.Marshal(schemas) // Each was read as JSON.
	return list
}

// rewriteMembers maps an object's values in order, and drops those that become
// nil. Anything but an object comes back as it was.
func rewriteMembers(
	object json.RawMessage,
	rewrite func(name string, value json.RawMessage) json.RawMessage,
) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(object))
	first, _ := decoder.Token()
	if first != json.Delim('{') || !json.Valid(object) {
		return object
	}
	var members [][]byte
	for decoder.More() {
		// Neither can fail in a valid object.
		token, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)

		name, _ := token.(string)
		value = rewrite(name, value)
		if value != nil {
			quoted, _ := json.Marshal(name)
			members = append(members, slices.Concat(quoted, []byte(":"), value))
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}
