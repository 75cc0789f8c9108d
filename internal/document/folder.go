package document

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
)

// Extensions are the endings that a document's file name may have.
var Extensions = []string{".yaml", ".yml", ".json"}

// A Folder reads the documents of a pack, and remembers their text.
type Folder struct {
	// Unlimited lifts the limits on a document's shape, for text that was accepted once.
	Unlimited bool
	// OpenOther opens a folder that the pack names. It is nil if there is no way to.
	OpenOther Opener

	dir      string
	files    fs.FS
	texts    map[string]string
	warnings []string
	base     *Folder // of the pack that this one extends, if any
}

// NewFolder returns a reader of files, which messages call dir.
func NewFolder(dir string, files fs.FS) *Folder {
	return &Folder{dir: dir, files: files, texts: map[string]string{}}
}

// Memory returns a file system that holds texts, by file name.
func Memory(texts map[string]string) fs.FS {
	files := memory{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

type memory fstest.MapFS

func (m memory) Open(name string) (fs.File, error) { return fstest.MapFS(m).Open(name) }

// Texts returns the text of each file read so far, its base's included, by name.
func (f *Folder) Texts() map[string]string {
	if f.base == nil {
		return f.texts
	}
	texts := maps.Clone(f.texts)
	for name, text := range f.base.Texts() {
		texts[BasePrefix+name] = text
	}
	return texts
}

// Forget leaves a file that was read out of the pack's text.
func (f *Folder) Forget(name string) {
	f, name = f.owner(name)
	delete(f.texts, name)
}

// Warn notes, once, something in the folder that is legal, but probably not meant.
func (f *Folder) Warn(at Position, message, hint string) {
	if text := (Error{at, "warning: " + message, hint}).Error(); !slices.Contains(f.warnings, text) {
		f.warnings = append(f.warnings, text)
	}
}

// Warnings returns what [Folder.Warn] has noted, that of the base first.
func (f *Folder) Warnings() []string {
	if f.base == nil {
		return f.warnings
	}
	return slices.Concat(f.base.Warnings(), f.warnings)
}

// Path is what messages call the named file.
func (f *Folder) Path(name string) string {
	f, name = f.owner(name)
	return filepath.Join(f.dir, filepath.FromSlash(name))
}

// Text reads the named file.
func (f *Folder) Text(name string) (string, error) {
	f, name = f.owner(name)
	file, err := f.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	f.texts[name], err = Text(f.Path(name), file)
	return f.texts[name], f.withPath(name, err)
}

// Parse reads the named document.
func (f *Folder) Parse(name string) (*Node, error) {
	text, err := f.Text(name)
	if err != nil {
		return nil, err
	}
	return parse(f.Path(name), text, f.Unlimited)
}

// Find reads the one document that is called base, whatever its extension. If
// there is none, the error matches fs.ErrNotExist.
func (f *Folder) Find(base string) (*Node, error) {
	var found []string
	for _, extension := range Extensions {
		if _, err := fs.Stat(f.files, base+extension); err == nil {
			found = append(found, base+extension)
		}
	}
	switch len(found) {
	case 0:
		return f.Parse(base + Extensions[0])
	case 1:
		return f.Parse(found[0])
	}
	names := strings.Join(found, " and ")
	return nil, fmt.Errorf("%s holds both %s\nhint: keep only one", f.dir, names)
}

// Include replaces the value of a key of root, if it is a file name, with the
// list in that file.
func (f *Folder) Include(root *Node, key string) error {
	name, ok := root.Get(key).Value.(string)
	values, isMapping := root.Value.(map[string]any)
	if !ok || !isMapping {
		return nil
	}
	included, err := f.Parse(name)
	if _, positioned := errors.AsType[Errors](err); positioned {
		return err
	}
	if err != nil {
		return errorAt(root.Get(key).At, err.Error(), "name a file inside the pack's folder")
	}
	if _, ok := included.Value.([]any); !ok {
		return errorAt(included.At, "the file must hold a list of "+key,
			"put each one in a list, even if there is only one")
	}
	root.children[key] = included
	values[key] = included.Value
	return nil
}
