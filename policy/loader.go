package policy

import (
	"io/fs"

	"example.com/interlock/internal/document"
)

// A Loader compiles a pack that may extend one in another folder. [Compile] can only reach
// the shipped packs.
type Loader struct {
	// Dir is what messages call the pack's folder.
	Dir string
	// Folder holds the pack's files.
	Folder fs.FS
	// Open opens the folder that a policy names in extends, and says what messages call it.
	// A relative name starts at from, which is Dir or what an earlier call returned. If Open
	// is nil, only shipped packs can be extended.
	Open func(from, name string) (dir string, folder fs.FS, err error)
	// SkipData, if it is set, says which data files the caller will read itself, with
	// [Pack.ReadData]. It is given their names as [Pack.DataFiles] has them.
	SkipData func(file string) bool
	// SampleData says that the pack's data is only an example, as a shipped pack's is. It never
	// stands in for that of another revision, which may be a team's own pack of the same name.
	SampleData bool
}

// Compile compiles the pack. The error lists every fault, each with its file, line, column
// and a hint.
func (l Loader) Compile() (*Pack, error) {
	folder := document.NewFolder(l.Dir, l.Folder)
	folder.OpenOther = l.Open
	pack, err := compileFolder(folder, l.SkipData)
	if err != nil {
		return nil, err
	}
	pack.hasSampleData = l.SampleData
	return pack, nil
}
