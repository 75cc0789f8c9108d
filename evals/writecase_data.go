package evals

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/dataset"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// maxWholeRows is the size of the largest data set that a case holds whole. Of a larger one it
// holds the rows whose keys the run mentions.
const maxWholeRows = 100

// inlineData returns the content that the case gives each data set, which is that of the last
// version that the run read. The run is replayed on it, to see that nothing it needs is left out.
func (cw CaseWriter) inlineData(b *caseBuilder, pack *policy.Pack, written *packspec.Policy) (
	map[string]*structpb.Value, error,
) {
	last := map[string]*pb.DataVersion{}
	for _, v := range b.world.data {
		if v.Digest == "" {
			b.lacks("a way to say that the server had no version of data set " + v.Name)
		} else if written.Data[v.Name] != nil {
			last[v.Name] = v
		}
	}
	contents, sets := map[string]*structpb.Value{}, policy.Data{}
	for _, name := range packspec.Names(last) {
		set, err := cw.Data.version(pack, last[name])
		if err != nil {
			b.lacks(fmt.Sprintf("version %s of data set %s", last[name].Digest, name))
			continue
		}
		contents[name] = contentOf(set, written.Data[name], b.mentioned)
		sets[name], err = dataset.FromValue(contents[name], written.Data[name])
		if err != nil {
			return nil, fmt.Errorf("data set %s: %w", name, err)
		}
	}
	if len(sets) > 0 && len(sets) == len(last) && !decidesAlike(b.entries, pack.WithData(sets)) {
		b.lacks("data that decides every call as it was: the data changed during the run, " +
			"or a rule reads rows that the run does not name")
	}
	return contents, nil
}

// contentOf writes a set as a list of keys, and a table as a mapping from key to row.
func contentOf(set *policy.DataSet, spec *packspec.Data, mentioned map[string]bool) *structpb.Value {
	keys, rows := new(structpb.ListValue), map[string]*structpb.Value{}
	for _, key := range set.Keys() {
		if set.Len() <= maxWholeRows || mentioned[key] {
			keys.Values = append(keys.Values, structpb.NewStringValue(key))
			rows[key] = structpb.NewStructValue(set.Row(key))
		}
	}
	if len(spec.Fields) == 0 {
		return structpb.NewListValue(keys)
	}
	return structpb.NewStructValue(&structpb.Struct{Fields: rows})
}

// noteStrings adds every string in a message to a set.
func noteStrings(m proto.Message, found map[string]bool) {
	_ = protorange.Range(m.ProtoReflect(), func(path protopath.Values) error {
		if text, ok := path.Index(-1).Value.Interface().(string); ok {
			found[text] = true
		}
		return nil // so the walk cannot fail
	})
}

// decidesAlike reports whether a run comes out as it was recorded, on a pack's own data.
func decidesAlike(entries []*pb.Entry, pack *policy.Pack) bool {
	replay := Replay{
		Pack:        func(*pb.Observation) (*policy.Pack, error) { return pack, nil },
		CurrentData: true,
	}
	err := replay.Add(func(yield func(*pb.Entry, error) bool) {
		for _, entry := range entries {
			if !yield(entry, nil) {
				return
			}
		}
	})
	return err == nil && len(replay.Differences) == 0
}

var errNoPack = errors.New("the run's pack is not at hand")

// packOf returns the pack of a run, and its text.
func (cw CaseWriter) packOf(o *pb.Observation) (*policy.Pack, *packspec.Policy, error) {
	if cw.Pack == nil {
		return nil, nil, errNoPack
	}
	pack, err := cw.Pack(o)
	if pack == nil {
		return nil, nil, errors.Join(errNoPack, err)
	}
	written, err := packspec.FromFiles(pack.Files())
	return pack, written, err
}

// setData gives the case its data, and has it wait between steps if rules can tell.
func (cw CaseWriter) setData(b *caseBuilder, s *recordedStep) error {
	w := &b.world
	contents := w.observation.Setup.GetData()
	readsTime := len(w.shares) > 0
	pack, written, err := cw.packOf(w.observation)
	if err != nil {
		readsTime = readsTime || w.observation.Principal != nil || w.data != nil // as such packs may
		for _, v := range w.data {
			b.lacks(fmt.Sprintf("version %s of data set %s", v.Digest, v.Name))
		}
	} else {
		use := timeUseOf(written)
		readsTime = readsTime || use.Clock || use.Ages
		read, err := cw.inlineData(b, pack, written)
		if err != nil {
			return err
		}
		contents = overlay(contents, read)
	}
	b.timeMattered = b.timeMattered || readsTime
	if len(contents) > 0 {
		s.set("data", &structpb.Struct{Fields: contents})
	}
	return nil
}
