package policy

import (
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/mutate"
)

// A Mutant is a pack with one control a little weaker. A suite that passes on it does
// not test that control.
type Mutant struct {
	// Name says what is weaker. No other mutant of the pack has it.
	Name string

	original *Pack
	mutant   mutate.Mutant
}

// Mutants derives the pack's mutants. They include one that trusts each source which the
// pack does not declare, and which some of the given evidence names. A pack that
// extends another has only those of the controls that it adds or changes.
func (p *Pack) Mutants(evidence []*structpb.Struct) ([]Mutant, error) {
	spec, err := packspec.FromFiles(p.files)
	if err != nil {
		return nil, err
	}
	compiles := func(m mutate.Mutant) bool {
		_, err := Mutant{original: p, mutant: m}.Compile()
		return err == nil
	}
	ofBase := map[string]bool{}
	if spec.Extends != "" {
		base, err := packspec.Inherited(p.files)
		if err != nil {
			return nil, err
		}
		for _, m := range mutate.All(base, evidence, compiles) {
			ofBase[m.Name] = true
		}
	}
	var mutants []Mutant
	for _, m := range mutate.All(spec, evidence, compiles) {
		if !ofBase[m.Name] {
			mutants = append(mutants, Mutant{Name: m.Name, original: p, mutant: m})
		}
	}
	return mutants, nil
}

// Compile returns the weaker pack, or an error if the compiler refuses it. Do not call it
// at the same time on mutants from one call of [Pack.Mutants].
func (m Mutant) Compile() (*Pack, error) {
	files, err := m.mutant.Files(m.original.files)
	if err != nil {
		return nil, err
	}
	pack, err := CompileFiles(files)
	if err != nil {
		return nil, err
	}
	return pack.WithData(m.original.data), nil
}
