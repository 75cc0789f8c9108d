package document

import (
	"io/fs"
	"path"
	"strings"
)

// BasePrefix starts the name of each file of the pack that a pack extends. It comes twice
// for the base of a base.
const BasePrefix = baseDir + "/"

const baseDir = ".base"

// An Opener opens the folder that the pack in the folder from calls name. It also returns
// what messages call that folder.
type Opener func(from, name string) (dir string, files fs.FS, err error)

// Dir is what messages call the folder.
func (f *Folder) Dir() string { return f.dir }

// Mount makes files the folder's base, and returns a reader of them by their own names.
func (f *Folder) Mount(dir string, files fs.FS) *Folder {
	f.base = NewFolder(dir, files)
	f.base.Unlimited = f.Unlimited
	return f.base
}

// MountStored mounts the base that [Folder.Texts] gave along with a pack's own text. It
// returns nil unless the folder is a [Memory] of such text, so that no folder on disk can
// stand in for the base that a policy names.
func (f *Folder) MountStored() *Folder {
	stored, _ := f.files.(memory)
	base := memory{}
	for name, file := range stored {
		if name, ok := strings.CutPrefix(name, BasePrefix); ok {
			base[name] = file
		}
	}
	if len(base) == 0 {
		return nil
	}
	return f.Mount(f.Path(baseDir), base)
}

// owner returns the folder that holds a file, and the file's name there. A name that
// climbs out of a base stays invalid, and does not reach the pack that extends it.
func (f *Folder) owner(name string) (*Folder, string) {
	if !strings.HasPrefix(name, BasePrefix) || f.base == nil {
		name = path.Clean(name)
	}
	if inBase, ok := strings.CutPrefix(name, BasePrefix); ok && f.base != nil {
		return f.base.owner(inBase)
	}
	return f, name
}
