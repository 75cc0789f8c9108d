// Package atomicfile writes an output file whole or not at all.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what fill writes, unless fill fails.
// Only its owner can read the new file. A link to a file is followed.
func Write(path string, fill func(io.Writer) error) error {
	path, err := resolve(path)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("write %s: %w", path, failed.Err)
	}
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	w := bufio.NewWriter(temp)
	if err := fill(w); err != nil {
		_ = temp.Close()
		return err
	}
	if err := errors.Join(w.Flush(), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// resolve returns the path to rename the new file to. A rename to path itself could put
// a plain file in the place of a link, pipe or device.
func resolve(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return path, nil // it is new, or creating it will say what is wrong
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("write %s: it is not a regular file", path)
	}
	return filepath.EvalSymlinks(path)
}
