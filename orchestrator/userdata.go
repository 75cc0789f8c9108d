package orchestrator

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	"example.com/interlock/orchestrator/internal/logs"
)

// Use puts a user's own evidence behind the tools, in place of all the example's
// data. One JSON file that shares a key with the data file replaces it. Anything
// else is files and folders of logs, if a tool searches. If neither fits, Use
// changes nothing and returns false.
func (s *Scenario) Use(paths ...string) (bool, error) {
	if len(paths) == 1 && s.data != nil && strings.EqualFold(filepath.Ext(paths[0]), ".json") {
		data, err := readData(paths[0])
		if err != nil {
			return false, err
		}
		if shareKey(data, s.data) {
			s.data = data
			s.dataFile = paths[0]
			s.hasUserData = true
			return true, nil
		}
	}
	if len(paths) == 0 || !s.hasSearchTool() {
		return false, nil
	}
	set, err := logs.Open(paths...)
	if err != nil {
		const hint = "name files or folders of plain-text or JSON Lines logs, which may be gzipped"
		return false, fmt.Errorf("%w\nhint: %s", err, hint)
	}
	s.data = nil
	s.logs = set
	s.hasUserData = true
	s.spec.Task = "Find what went wrong, and why." // the example's task is about the example
	return true, nil
}

func (s *Scenario) hasSearchTool() bool {
	for _, t := range s.spec.Tools {
		if t.searches() {
			return true
		}
	}
	return false
}

func shareKey(a, b map[string]any) bool {
	for key := range a {
		if _, shared := b[key]; shared {
			return true
		}
	}
	return false
}

// readData returns the object in a file, or nil if the file is something else
// that could be a log. A broken object is an error, lest it be searched as one.
func readData(path string) (map[string]any, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := document.Text(path, file)
	if err != nil || !looksLikeOneObject(text) {
		return nil, nil // whatever reads it next names its fault
	}
	var data structpb.Struct
	if err := document.Message(path, text, &data); err != nil {
		return nil, err
	}
	return data.AsMap(), nil
}

// looksLikeOneObject tells a JSON object, even a broken one, from plain text and
// from JSON Lines.
func looksLikeOneObject(text string) bool {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if !strings.HasPrefix(firstLine, "{") {
		return false
	}
	isJSONLines := json.Valid([]byte(firstLine)) && !json.Valid([]byte(text))
	return !isJSONLines
}
