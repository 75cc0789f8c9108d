package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/interlock/internal/document"
	"example.com/interlock/packs"
	"example.com/interlock/policy"
)

// A Pack is a compiled pack and the folder that it came from.
type Pack struct {
	*policy.Pack
	Dir     string
	Folder  fs.FS
	Shipped bool
}

// ErrNoSuchPack means that a name is neither a shipped pack nor a folder.
var ErrNoSuchPack = errors.New("is neither a shipped pack nor a folder")

// ShippedNames lists the packs that are built in.
func ShippedNames() []string {
	entries, _ := packs.FS.ReadDir(".") // an embedded root always reads
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// LoadPack compiles a shipped pack by its name, or the pack in a folder.
func LoadPack(cmd *cobra.Command, nameOrDir string) (*Pack, error) {
	if !slices.Contains(ShippedNames(), nameOrDir) {
		return loadDir(nameOrDir)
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
	return compile(&Pack{Dir: name, Folder: folder, Shipped: true})
}

func loadDir(dir string) (*Pack, error) {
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
	return compile(&Pack{Dir: dir, Folder: os.DirFS(dir)})
}

// compile completes a pack whose folder is set.
func compile(p *Pack) (*Pack, error) {
	compiled, err := policy.Compile(p.Dir, p.Folder)
	if err != nil {
		return nil, err
	}
	p.Pack = compiled
	return p, nil
}

func holdsPolicy(dir string) bool {
	return slices.ContainsFunc(document.Extensions, func(extension string) bool {
		_, err := os.Stat(filepath.Join(dir, "policy"+extension))
		return err == nil
	})
}
