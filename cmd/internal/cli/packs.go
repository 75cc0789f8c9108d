package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/packs"
	"example.com/interlock/policy"
)

// A Pack is a compiled pack and the folder that it came from.
type Pack struct {
	*policy.Pack
	Dir     string
	Folder  fs.FS
	Shipped bool

	baseDirs  []string            // the folders on disk that it extends, the nearest first
	dataFiles map[string]dataFile // those on disk, by the name of the set
}

// PathOnDisk returns the path of a file of the pack or of a base, named as in Files or in
// the merged policy. It reports false for a file of a shipped pack.
func (p *Pack) PathOnDisk(name string) (string, bool) {
	dir := p.Dir
	for _, base := range p.baseDirs {
		if inBase, ok := strings.CutPrefix(name, document.BasePrefix); ok {
			dir, name = base, inBase
		}
	}
	if p.Shipped || strings.HasPrefix(name, document.BasePrefix) {
		return "", false
	}
	return filepath.Join(dir, filepath.FromSlash(name)), true
}

// ErrNoSuchPack means that a name is neither a shipped pack nor a folder.
var ErrNoSuchPack = errors.New("is neither a shipped pack nor a folder")

// ShippedNames lists the packs that are built in.
func ShippedNames() []string { return packspec.ShippedNames() }

// LoadPack compiles a shipped pack by its name, or the pack in a folder.
func LoadPack(cmd *cobra.Command, nameOrDir string) (*Pack, error) {
	if !slices.Contains(ShippedNames(), nameOrDir) {
		return loadDir(nameOrDir, stamps{}, true)
	}
	if holdsPolicy(nameOrDir) {
		Note(cmd.ErrOrStderr(),
			"note: using the shipped pack %s; write ./%[1]s for the folder", nameOrDir)
	}
	return LoadShipped(nameOrDir)
}

// LoadShipped compiles a pack that is built in.
func LoadShipped(name string) (*Pack, error) {
	folder, err := fs.Sub(packs.FS, name)
	if err != nil {
		return nil, err
	}
	compiled, err := policy.Loader{Dir: name, Folder: folder, SampleData: true}.Compile()
	if err != nil {
		return nil, err
	}
	return &Pack{Pack: compiled, Dir: name, Folder: folder, Shipped: true}, nil
}

// loadDir compiles the pack in a folder. Even if that fails, read gains each file it tried.
// Without withData, the data files on disk are left for [Pack.withData].
func loadDir(dir string, read stamps, withData bool) (*Pack, error) {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		hint := document.Choices("the shipped packs are", ShippedNames())
		return nil, fmt.Errorf("%q %w\nhint: %s", dir, ErrNoSuchPack, hint)
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, fmt.Errorf("%s is a file, and a pack is a folder\nhint: name %s",
			dir, filepath.Dir(dir))
	}
	p := &Pack{Dir: dir, Folder: os.DirFS(dir)}
	openBase := func(from, name string) (string, fs.FS, error) {
		read.add(from)
		base, err := findBase(from, name)
		p.baseDirs = append(p.baseDirs, base)
		return base, read.folder(base), err
	}
	skipData := func(file string) bool {
		_, onDisk := p.PathOnDisk(file)
		return onDisk && !withData
	}
	loader := policy.Loader{Dir: dir, Folder: read.folder(dir), Open: openBase, SkipData: skipData}
	p.Pack, err = loader.Compile()
	if err != nil {
		return nil, err
	}
	if withData {
		p.noteDataFiles(read)
	}
	return p, nil
}

// findBase returns the folder that the pack in from extends. It follows links to from
// first, so that a pack has the same base by whatever path it is reached.
func findBase(from, name string) (string, error) {
	if filepath.IsAbs(name) {
		return filepath.Clean(name), nil
	}
	from, err := filepath.EvalSymlinks(from)
	return filepath.Join(from, filepath.FromSlash(name)), err
}

func holdsPolicy(dir string) bool {
	return slices.ContainsFunc(document.Extensions, func(extension string) bool {
		_, err := os.Stat(filepath.Join(dir, "policy"+extension))
		return err == nil
	})
}
