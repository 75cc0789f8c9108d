package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAWriteMakesAPackSetStale(t *testing.T) {
	dir := t.TempDir()
	write := func(name string) {
		text := "{format: 1, name: " + name + ", actions: {a: {}}}"
		if err := os.WriteFile(filepath.Join(dir, "policy.yaml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("first")
	s, err := LoadPackSet(dir)
	if err != nil {
		t.Fatal(err)
	}
	if now := s.fileState(); now != s.loadedState {
		t.Errorf("loading changed the state from\n%s to\n%s", s.loadedState, now)
	}
	write("second")
	if s.fileState() == s.loadedState {
		t.Error("a write went unnoticed")
	}
}
