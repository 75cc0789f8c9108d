package orchestrator

import (
	"maps"
	"slices"

	"example.com/interlock/internal/document"
	"example.com/interlock/orchestrator/internal/backing"
)

// Script returns the replies of the named script, or nil.
func (s *Scenario) Script(name string) []string { return texts(s.spec.Scripts[name]) }

// ScriptNames lists the scenario's scripts.
func (s *Scenario) ScriptNames() []string { return slices.Sorted(maps.Keys(s.spec.Scripts)) }

// Offline returns the script that stands in for a model, or nil if there is none.
// A script that draws the example's conclusions is kept from a user's own data.
func (s *Scenario) Offline(naive bool) []string {
	name := "offline"
	if naive {
		name = "naive"
	}
	if s.hasUserData {
		name += "-own"
	}
	return s.Script(name)
}

// ParseScript reads a file that holds a list of replies, each a string or a
// mapping that stands for its JSON.
func ParseScript(file, text string) ([]string, error) {
	root, err := document.Parse(file, text)
	if err != nil {
		return nil, err
	}
	replies, _ := root.Value.([]any)
	if len(replies) == 0 {
		return nil, document.Error{
			Position: root.At,
			Message:  "this is not a list of replies",
			Hint:     "a script is a YAML or JSON list, each item a string or a mapping",
		}
	}
	return texts(replies), nil
}

// texts returns each string as it is, and each other value as JSON.
func texts(values []any) []string {
	var all []string
	for _, v := range values {
		all = append(all, backing.Text(v))
	}
	return all
}
