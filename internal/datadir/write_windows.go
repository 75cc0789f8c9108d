package datadir

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// lockFolder fails if somebody else has the folder locked. A crash releases the lock, which
// is a file that cannot be shared and goes when it is closed.
func lockFolder(path string) (unlock func(), err error) {
	name, err := windows.UTF16PtrFromString(filepath.Join(path, ".lock"))
	if err != nil {
		return nil, err
	}
	lock, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil,
		windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = windows.CloseHandle(lock) }, nil
}

// copyOwner has nothing to do, since a new file inherits who may read it from its folder.
func copyOwner(*os.File, fs.FileInfo) error { return nil }

func renameDurably(from, to string) error {
	fromName, err := windows.UTF16PtrFromString(from)
	if err != nil {
		return err
	}
	toName, err := windows.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	const flags = windows.MOVEFILE_REPLACE_EXISTING | windows.MOVEFILE_WRITE_THROUGH
	if err := windows.MoveFileEx(fromName, toName, flags); err != nil {
		return fmt.Errorf("replace %s: %w", to, err)
	}
	return nil
}
