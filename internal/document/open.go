package document

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
)

// Open opens a file that is no part of the pack's text, and so is not remembered.
func (f *Folder) Open(name string) (fs.File, error) {
	name = path.Clean(name)
	file, err := f.files.Open(name)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", f.Path(name), failed.Err)
	}
	return file, err
}
