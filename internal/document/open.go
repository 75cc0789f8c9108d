package document

import (
	"errors"
	"fmt"
	"io/fs"
)

// Open opens a file that is no part of the pack's text, and so is not remembered.
func (f *Folder) Open(name string) (fs.File, error) {
	f, name = f.owner(name)
	file, err := f.files.Open(name)
	return file, f.withPath(name, err)
}

// withPath words an error about a file with the path that messages call it by.
func (f *Folder) withPath(name string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", f.Path(name), failed.Err)
	}
	return err
}
