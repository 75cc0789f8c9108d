//go:build unix

package logs

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestLinksAndSpecialFiles(t *testing.T) {
	outside := folder(t, tree{"secret": "x outside"})
	dir := folder(t, tree{"app.log": "x inside"})
	for name, target := range map[string]string{
		"current":  "app.log",
		"absolute": filepath.Join(dir, "app.log"),
		"dangling": "gone",
		"out":      filepath.Join(outside, "secret"),
		"outdir":   outside,
		"self":     "self",
		"up":       ".",
	} {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))

	set := open(t, dir)
	equal(t, listing(search(t, set, "x", 9)), []string{"app.log:1:x inside"})
	equal(t, set.Problems(), []Problem{
		{"dangling", "a link to nothing"},
		{"out", "a link that leaves the folder; name its target to search it"},
		{"outdir", "a link that leaves the folder; name its target to search it"},
		{"pipe", "not a regular file"},
		{"self", "a link that loops or cannot be followed: EvalSymlinks: too many links"},
		{"up", "a link that loops back to a folder above it"},
	})
	named := open(t, filepath.Join(dir, "out"))
	equal(t, listing(search(t, named, "x", 9)), []string{"out:1:x outside"})
}

func TestAFileSwappedForALinkStaysInTheFolder(t *testing.T) {
	outside, dir := folder(t, tree{"secret": "x"}), folder(t, tree{"a": "x"})
	set := open(t, dir)
	must(t, os.Remove(filepath.Join(dir, "a")))
	must(t, os.Symlink(filepath.Join(outside, "secret"), filepath.Join(dir, "a")))
	want := Result{Problems: []Problem{{"a", "unreadable: path escapes from parent"}}}
	equal(t, search(t, set, "x", 1), want)
}
