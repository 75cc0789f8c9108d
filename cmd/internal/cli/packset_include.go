package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"example.com/interlock/internal/document"
)

// Include returns the name of a pack that the set has by that name, or else of the one in that
// folder, which the set loads and follows from now on. It can be called once.
func (s *PackSet) Include(nameOrDir string) (name string, err error) {
	var names []string
	for _, p := range s.Packs() {
		names = append(names, p.Info().Name)
	}
	if slices.Contains(names, nameOrDir) {
		return nameOrDir, nil
	}
	folder, err := os.Stat(nameOrDir)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%q is neither a served pack nor a folder\nhint: %s",
			nameOrDir, document.Choices("the served packs are", names))
	}
	if err != nil {
		return "", err
	}
	s.included = nameOrDir
	for dir := range s.good { // it may be among them, by another path
		if other, err := os.Stat(dir); err == nil && os.SameFile(folder, other) {
			s.included = dir
		}
	}
	if err := s.loadAll(); err != nil {
		return "", err
	}
	return s.good[s.included].Info().Name, nil
}
