package packspec

import (
	"encoding/json"
	"maps"
	"reflect"

	"example.com/interlock/internal/document"
	"example.com/interlock/schemas"
)

// fileName is the name of a pack's policy, without its extension.
const fileName = "policy"

var format = document.NewFormat(schemas.Policy)

// Load reads the policy in a folder. The error means that there is none to read. One
// that departs from the format is returned along with its faults, as far as it could be
// read, so that the caller can go on to find those that a schema cannot express.
func Load(folder *document.Folder) (*Policy, document.Errors, error) {
	root, err := folder.Find(fileName)
	if err != nil {
		return nil, nil, err
	}
	if err := folder.Include(root, "runbooks"); err != nil {
		return nil, nil, err
	}
	policy := new(Policy)
	faults := format.Decode(root, policy)
	locate(reflect.ValueOf(policy), root)
	return policy, faults, nil
}

// FromFiles reads the policy in the files of a pack that has compiled.
func FromFiles(files map[string]string) (*Policy, error) {
	policy, faults, err := Load(document.NewFolder("", document.Memory(files)))
	if err != nil {
		return nil, err
	}
	return policy, faults.Err()
}

// Replace returns the files of a pack with p for their policy. The others stay, since a
// policy may name them, as it does its fixtures.
func (p *Policy) Replace(files map[string]string) (map[string]string, error) {
	text, err := json.MarshalIndent(p, "", " ")
	if err != nil {
		return nil, err
	}
	files = maps.Clone(files)
	for _, extension := range document.Extensions {
		delete(files, fileName+extension)
	}
	files[fileName+".json"] = string(text)
	return files, nil
}
