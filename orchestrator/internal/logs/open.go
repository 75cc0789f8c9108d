package logs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

// Open lists the files under the given files and folders: the paths in the
// order given, and each folder recursively in lexical order. It fails only if
// nothing searchable is there, and then says why.
func Open(paths ...string) (*Set, error) {
	l := lister{
		Set:     &Set{blockBytes: 64 << 10, lineBytes: 16 << 20},
		visited: map[string]bool{},
		names:   map[string]bool{},
		digests: map[string]bool{},
	}
	for _, path := range paths {
		l.walk(path)
	}
	if len(l.files) > 0 {
		return l.Set, nil
	}
	why := []error{fmt.Errorf("no logs to search in %q", paths)}
	for _, p := range l.problems {
		why = append(why, errors.New(p.String()))
	}
	return nil, errors.Join(why...)
}

// A lister fills a Set, and sees that no two entries share a file, name or id.
type lister struct {
	*Set
	visited, names, digests map[string]bool
}

func (l *lister) walk(given string) {
	// The user chose this path, so it may be a link to anywhere.
	top, err := resolve(given)
	if err != nil {
		l.addProblem(given, err)
		return
	}
	// Each error is reported as it is met, so the walk returns none.
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.IsDir() || l.visited[path]) {
			return nil
		}
		l.visited[path] = true
		f, fullName := locate(given, top, path)
		if l.names[f.name] {
			f.name = fullName // two folders each hold an app.log
		}
		l.names[f.name] = true
		switch {
		case err != nil:
			l.addProblem(fullName, err)
		case entry.Type()&fs.ModeSymlink != 0:
			if err := checkLink(top, path); err != nil {
				l.addProblem(f.name, err)
			}
		default:
			l.addFile(f)
		}
		return nil
	})
}

// locate describes the file at path, found under top, which the user called given.
func locate(given, top, path string) (f file, fullName string) {
	if path == top {
		f = file{
			root: filepath.Dir(top),
			path: filepath.Base(top),
			name: displayName(filepath.Base(given)),
		}
		return f, displayName(given)
	}
	below := strings.TrimPrefix(path[len(top):], string(filepath.Separator))
	f = file{root: top, path: below, name: displayName(below)}
	return f, displayName(filepath.Join(given, below))
}

// addFile lists f if it holds text, and otherwise says why not.
func (l *lister) addFile(f file) {
	if err := f.read(checkText); err != nil {
		l.addProblem(f.name, err)
		return
	}
	f.digest = l.unusedDigest(f.name)
	l.digests[f.digest] = true
	l.files = append(l.files, f)
}

// unusedDigest hashes a name to six digits. Those can collide, and the later file
// then hashes again, so that an id never means two lines.
func (l *lister) unusedDigest(name string) string {
	sum := sha256.Sum256([]byte(name))
	for {
		digest := fmt.Sprintf("%x", sum[:3])
		if !l.digests[digest] {
			return digest
		}
		sum = sha256.Sum256(sum[:])
	}
}

func (l *lister) addProblem(name string, err error) {
	l.problems = append(l.problems, Problem{File: displayName(name), Cause: describeError(err)})
}

// checkLink says what is wrong with a link, if anything. A good one is not
// followed either: the walk reaches its target under the target's own name.
func checkLink(top, link string) error {
	target, err := resolve(link)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("a link to nothing")
	case err != nil:
		return fmt.Errorf("a link that loops or cannot be followed: %s", describeError(err))
	case !within(top, target):
		return errors.New("a link that leaves the folder; name its target to search it")
	case within(target, link):
		return errors.New("a link that loops back to a folder above it")
	default:
		return nil
	}
}

func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func within(folder, path string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

func displayName(path string) string {
	return strings.ToValidUTF8(filepath.ToSlash(path), "\uFFFD")
}
