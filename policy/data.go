package policy

import (
	"errors"
	"fmt"
	"io"
	"maps"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/dataset"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	pb "example.com/interlock/proto/interlock/v1"
)

// A DataSet is one version of a set or a table that rules read. It is immutable. Its Digest names
// it in decisions, and its Text is all that [DecodeDataSet] needs to make it again.
type DataSet = dataset.Set

// Data is a version of each of some data sets, by name.
type Data map[string]*DataSet

// DecodeDataSet returns the data set that has a canonical text.
func DecodeDataSet(text string) (*DataSet, error) { return dataset.Decode(text) }

// Data returns what the pack's data files held when it was loaded. They are no part of its
// revision, so a pack that was compiled from [Pack.Files] has none.
func (p *Pack) Data() Data { return maps.Clone(p.data) }

// WithData returns the same revision with other data.
func (p *Pack) WithData(data Data) *Pack {
	other := *p
	other.data = maps.Clone(data)
	return &other
}

// DataFiles returns the name of the file of each data set that the pack declares.
func (p *Pack) DataFiles() map[string]string {
	files := map[string]string{}
	for name, spec := range p.dataSpecs {
		files[name] = spec.File
	}
	return files
}

// ReadData reads a version of a data set from its file, which messages call path.
func (p *Pack) ReadData(name, path string, file io.Reader) (*DataSet, error) {
	spec := p.dataSpecs[name]
	if spec == nil {
		return nil, fmt.Errorf("pack %s has no data set %q", p.info.Name, name)
	}
	return dataset.Load(path, file, spec)
}

// CanRead reports whether a version, which may be nil, has all that the pack declares of a set.
func (p *Pack) CanRead(name string, set *DataSet) bool {
	spec := p.dataSpecs[name]
	return spec != nil && set != nil && dataset.Serves(set, spec)
}

// DataOf returns those of another revision's data sets that mean the same to this one: they are
// keyed by the same column, and have the fields that it declares.
func (p *Pack) DataOf(other *Pack) Data {
	data := Data{}
	for name, spec := range other.dataSpecs {
		if set := other.data[name]; p.CanRead(name, set) && spec.Key == p.dataSpecs[name].Key {
			data[name] = set
		}
	}
	return data
}

// UseDataOf gives the run's next decisions the data of its pack's current revision, or none if
// that is nil.
func (r *Run) UseDataOf(current *Pack) {
	switch {
	case current == nil || len(r.pack.dataSpecs) == 0:
		r.data = nil
	case current.info.Revision == r.pack.info.Revision:
		r.data = current.data
	case current.hasSampleData:
		r.data = nil
	default:
		r.data = r.pack.DataOf(current)
	}
}

// UseData gives the run's next decisions other data than that of its pack. A rule denies if it
// reads a set that is missing, or that lacks a field which the run's revision declares.
func (r *Run) UseData(data Data) { r.data = data }

// compileData checks what the pack declares, and tells c what rules may read of it.
func (p *Pack) compileData(c *compile.Context, skip func(file string) bool) {
	p.dataSpecs = c.Policy.Data
	p.data = Data{}
	p.dataFields = map[string]condition.Fields{}
	for _, name := range packspec.Names(p.dataSpecs) {
		spec := p.dataSpecs[name]
		if !condition.IsName(name) {
			c.Fault(spec.KeyAt(), fmt.Sprintf("%q cannot name a data set", name), compile.NameHint)
		}
		p.dataFields[name] = condition.FieldsOf(spec.Fields)
		faults := dataset.CheckSpec(spec)
		if faults == nil && spec.File != "" && (skip == nil || !skip(spec.File)) {
			p.data[name], faults = loadData(c.Folder, name, spec)
		}
		for _, fault := range faults {
			c.Fault(fault.Position, fault.Message, fault.Hint)
		}
	}
	c.World.Data = p.dataFields
}

func loadData(folder *document.Folder, name string, spec *packspec.Data) (*DataSet, document.Errors) {
	var set *DataSet
	file, err := folder.Open(spec.File)
	if err == nil {
		defer func() { _ = file.Close() }()
		set, err = dataset.Load(folder.Path(spec.File), file, spec)
	}
	faults, hasPlaces := errors.AsType[document.Errors](err)
	if err != nil && !hasPlaces {
		faults.Add(spec.At("file"), "data "+name+": "+err.Error(), "name a file inside the pack's folder")
	}
	return set, faults
}

// dataSet returns the version that the run's rules read now, or nil if there is none.
func (r *Run) dataSet(name string) *DataSet {
	if set, isSetUp := r.testData[name]; isSetUp {
		return set
	}
	if set := r.data[name]; r.pack.CanRead(name, set) {
		return set
	}
	return nil
}

// tables returns some data sets as conditions read them.
func (r *Run) tables(names []string) map[string]condition.Table {
	if names == nil {
		return nil
	}
	tables := make(map[string]condition.Table, len(names))
	for _, name := range names {
		tables[name] = condition.Table{Set: r.dataSet(name), Fields: r.pack.dataFields[name]}
	}
	return tables
}

// dataVersions names the versions of some data sets. Those of a test's setup are in the run's
// own record, and are left out.
func (r *Run) dataVersions(names []string) []*pb.DataVersion {
	var versions []*pb.DataVersion
	for _, name := range names {
		if _, isSetUp := r.testData[name]; isSetUp {
			continue
		}
		version := &pb.DataVersion{Name: name}
		if set := r.dataSet(name); set != nil {
			version.Digest = set.Digest()
		}
		versions = append(versions, version)
	}
	return versions
}
