package condition

import (
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"
)

func TestWatchFindsWhatAConditionReads(t *testing.T) {
	fields := Fields{"id": String, "n": Number}
	record := func(id string, n float64) *Record {
		sent, err := structpb.NewStruct(map[string]any{"id": id, "n": n, "text": "free"})
		if err != nil {
			t.Fatal(err)
		}
		return NewRecord(sent, fields)
	}
	a, b := record("a", 1), record("b", 2)
	in := &Input{Events: []*Record{a, b}, Latest: []*Record{b}, Args: record("b", 5)}
	scope, err := NewScope(fields, fields)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string][]string{
		`args.n < 1 && args.id == "b"`:                    {"args [n]"},
		`args.n > 1 && target == module`:                  {"args [n]", "module", "target"},
		`size(events) == 0`:                               {"evidence"},
		`events.exists(e, e.id == args.id && e.n > 9)`:    {"a [id]", "args [id]", "b [id n]", "evidence"},
		`events.exists(e, e.n == 1)`:                      {"a [n]", "evidence"},
		`events.filter(e, e.n > 1).all(e, e.id != "")`:    {"a [n]", "b [n id]", "evidence"},
		`events.map(e, e.n).exists(n, n > 5)`:             {"a [n]", "b [n]", "evidence"},
		`latest[0].n > 1`:                                 {"b [n]", "evidence"},
		`dyn(args).n > 1 && !has(dyn(latest[0]).text)`:    {"args [n]", "evidence"},
		`events.exists(e, e == latest[0]) && args.n == 5`: nil,
		`latest[0] in events && args.n == 5`:              nil,
	} {
		c, problems := scope.Compile(text)
		if c == nil {
			t.Fatal(text, problems)
		}
		reads := c.Watch(in)
		if want == nil { // whole records compare as they do unwatched, so the last test is reached
			if reads.Args == nil {
				t.Errorf("%s: the arguments were not read", text)
			}
			continue
		}
		if got := describeReads(reads); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func describeReads(reads *Reads) (all []string) {
	for name, read := range map[string]bool{
		"module": reads.Module, "target": reads.Target, "evidence": reads.Evidence,
	} {
		if read {
			all = append(all, name)
		}
	}
	if reads.Args != nil {
		all = append(all, fmt.Sprint("args ", reads.Args.Fields))
	}
	for _, item := range reads.Items {
		all = append(all, fmt.Sprint(item.Sent().Fields["id"].GetStringValue(), " ", item.Fields))
	}
	slices.Sort(all)
	return all
}
