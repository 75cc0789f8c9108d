package cli

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy"
)

// A dataFile is a version of a data set, and how its file was when that was read.
type dataFile struct {
	set                   *policy.DataSet
	path, stamp, revision string
	size                  int64
	endsLine              bool
}

// A dataReload reads a pack's data files again, each apart from the policy and from the others.
type dataReload struct {
	pack      *Pack
	last      *Pack // the last good one; nil if there is none
	read      stamps
	confirmed bool // whether a person has vouched for files that look half written
}

// apply returns the pack with its data as the files are now. A file that does not load keeps
// its last good version, and is among the faults. If it has none, there is no pack.
func (r dataReload) apply() (_ *Pack, faults error) {
	next := *r.pack
	next.dataFiles = map[string]dataFile{}
	data, files := r.pack.Data(), r.pack.DataFiles()
	complete := true
	for _, name := range packspec.Names(files) {
		path, onDisk := r.pack.PathOnDisk(files[name])
		if !onDisk {
			continue
		}
		file, err := r.load(name, path)
		faults = errors.Join(faults, err)
		complete = complete && file.set != nil
		next.dataFiles[name], data[name] = file, file.set
	}
	if !complete {
		return nil, faults
	}
	if !maps.Equal(data, r.pack.Data()) {
		next.Pack = r.pack.WithData(data)
	}
	return &next, faults
}

// load returns the last good version, if there is one, along with an error.
func (r dataReload) load(name, path string) (dataFile, error) {
	r.read.add(path)
	file := dataFile{path: path, stamp: r.read[path], revision: r.pack.Info().Revision}
	var last dataFile
	if r.last != nil && r.last.dataFiles[name].path == path && r.pack.DataOf(r.last.Pack)[name] != nil {
		last = r.last.dataFiles[name]
	}
	if last.stamp == file.stamp && last.revision == file.revision && !r.confirmed {
		return last, nil
	}
	if err := file.fill(r.pack, name); err != nil {
		return last, err
	}
	switch {
	case last.set == nil:
	case last.set.Digest() == file.set.Digest():
		file.set = last.set
	case !r.confirmed && file.looksCutShort(last):
		return last, fmt.Errorf("%s is empty or ends within a line, so it may be half written\nhint: %s",
			path, sighupHint)
	}
	return file, nil
}

func (f *dataFile) fill(pack *Pack, name string) error {
	file, err := os.Open(f.path)
	if err != nil {
		return fmt.Errorf("data %s: %w\nhint: name a file inside the pack's folder", name, err)
	}
	defer func() { _ = file.Close() }()
	f.set, err = pack.ReadData(name, f.path, file)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	f.size = info.Size()
	end := make([]byte, 2) // a line's end in UTF-16 takes both
	n, _ := file.ReadAt(end, max(f.size-2, 0))
	f.endsLine = bytes.ContainsAny(end[:n], "\r\n")
	return nil
}

// looksCutShort notices a download that stalled. The start of a blocklist is a valid one, which
// lets through all that came later. One that is cut at the end of a line cannot be told from one
// that has lost its last rows on purpose.
func (f *dataFile) looksCutShort(last dataFile) bool {
	isEmptied := f.set.Len() == 0 && last.set.Len() > 0
	return isEmptied || f.size < last.size && last.endsLine && !f.endsLine
}
