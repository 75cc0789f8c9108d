package secret

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/arguments"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// Declared is what a pack knows of the names in a proposal.
type Declared struct {
	Action          *arguments.Schema // nil if the pack has no such action
	IsPattern       bool              // whether the model chose its name
	HasRunbook      bool              // whether it has the runbook that is cited
	SecretArguments []string          // of any action
}

// mayBeSecret reports whether an argument is a secret, or could be one under a misspelt
// action or name.
func (d Declared) mayBeSecret(name string) bool {
	switch {
	case d.Action == nil:
		return d.SecretArguments != nil
	case d.Action.Declares(name):
		return d.Action.IsSecret(name)
	}
	return d.Action.Secrets != nil || slices.Contains(d.SecretArguments, name)
}

// maxGuessedPrints bounds the work for a proposal with many unknown arguments.
const maxGuessedPrints = 256

// Proposal returns a copy with no secret in it. Names that the pack or the run has
// already stay as they are.
func (s *Sealer) Proposal(sent *pb.Proposal, declared Declared) *pb.Proposal {
	if s == nil {
		return sent
	}
	p := proto.CloneOf(sent)
	values := p.Arguments.GetFields()
	for _, name := range declared.SecretArguments {
		if values[name] != nil && declared.mayBeSecret(name) {
			s.learn(values[name])
		}
	}
	// Whatever could be a secret under a misspelt name is one for this proposal only.
	wary := s.fork()
	for _, name := range packspec.Names(values) {
		if declared.mayBeSecret(name) && len(wary.prints) < maxGuessedPrints {
			wary.learn(values[name])
		}
	}
	if p.Arguments != nil {
		p.Arguments = wary.arguments(p.Arguments, declared)
	}
	s.editWords(p, declared, wary.text)
	return p
}

func (s *Sealer) arguments(sent *structpb.Struct, declared Declared) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	for name, v := range sent.Fields {
		isDeclared := declared.Action != nil && declared.Action.Declares(name)
		switch {
		case !isDeclared && s.repeats(name):
			fields[evidence.Concealed] = structpb.NewStringValue(evidence.Concealed)
		case declared.mayBeSecret(name):
			fields[name] = s.digest(v)
		default:
			fields[name] = s.withoutSecrets(v)
		}
	}
	return &structpb.Struct{Fields: fields}
}

// editWords edits all that a model chose in a proposal, but its arguments.
func (s *Sealer) editWords(p *pb.Proposal, declared Declared, edit func(string) string) {
	p.Rationale = edit(p.Rationale)
	if declared.Action == nil || declared.IsPattern {
		p.Action = edit(p.Action)
	}
	if p.Target != s.store.Module {
		p.Target = edit(p.Target)
	}
	if !declared.HasRunbook {
		p.RunbookId = edit(p.RunbookId)
	}
	for i, id := range p.EvidenceIds {
		if s.store.Item(id) == nil {
			p.EvidenceIds[i] = edit(id)
		}
	}
}

// WasRepeated reports whether a sealed proposal had a secret in its target, or in an
// argument that is not a secret.
func WasRepeated(sealed *pb.Proposal) bool {
	unmark := jsonval.Censor{
		Text: func(text string) string { return strings.ReplaceAll(text, evidence.Concealed, "") },
	}
	values := jsonval.Of(sealed.Arguments)
	return strings.Contains(sealed.Target, evidence.Concealed) || unmark.Apply(values) != values
}
