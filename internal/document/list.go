package document

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// The limits of a folder that is listed. Links can make one endless.
const (
	maxFolderDepth = 16
	maxEntries     = 20_000
)

// IsDir reports whether a name is that of a folder.
func (f *Folder) IsDir(name string) bool {
	f, name = f.owner(name)
	info, err := fs.Stat(f.files, name)
	return err == nil && info.IsDir()
}

// Start returns the first position in the named file.
func (f *Folder) Start(name string) Position { return Position{f.Path(name), 1, 1} }

// Size returns the length of a file's text, if it has been read.
func (f *Folder) Size(name string) int {
	f, name = f.owner(name)
	return len(f.texts[name])
}

// List returns the names of the files under dir, in order. It follows links, and leaves out
// what is hidden, and the locks that editors name with a ~ or a #.
func (f *Folder) List(dir string) ([]string, error) {
	owner, inOwner := f.owner(dir)
	l := lister{folder: owner}
	if err := l.walk(inOwner, 0); err != nil {
		return nil, err
	}
	prefix := strings.TrimSuffix(path.Clean(dir), inOwner) // that of a base, or none
	for i, name := range l.names {
		l.names[i] = prefix + name
	}
	return l.names, nil
}

type lister struct {
	folder  *Folder
	names   []string
	entries int
}

func (l *lister) walk(dir string, depth int) error {
	entries, err := fs.ReadDir(l.folder.files, dir)
	if err != nil {
		return l.folder.withPath(dir, err)
	}
	l.entries += len(entries)
	if (depth > maxFolderDepth || l.entries > maxEntries) && !l.folder.Unlimited {
		return fmt.Errorf("%s is past the limit of %d files, in folders %d deep",
			l.folder.Path(dir), maxEntries, maxFolderDepth)
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case strings.ContainsAny(entry.Name()[:1], ".~#"):
		case entry.IsDir() || !entry.Type().IsRegular() && l.folder.IsDir(name):
			if err := l.walk(name, depth+1); err != nil {
				return err
			}
		default:
			l.names = append(l.names, name)
		}
	}
	return nil
}
