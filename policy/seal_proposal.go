package policy

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	pb "example.com/interlock/proto/interlock/v1"
)

// seal replaces the proposal with one that holds no secret. It denies one that repeats
// a secret where an operator or a rule would have to read it, unless it calls a human.
func (j *judgement) seal() {
	if !j.run.pack.secrets.any() {
		return
	}
	j.proposal = j.secrets.proposal(j.action, j.proposal)
	marked := censor{text: func(text string) string { return strings.ReplaceAll(text, concealed, "") }}
	arguments := object(j.proposal.Arguments)
	repeats := strings.Contains(j.proposal.Target, concealed) || marked.apply(arguments) != arguments
	if repeats && !j.isFallback() {
		j.deny(&pb.Reason{
			Code: pb.CodeArgumentsInvalid, Field: "arguments",
			Message: "the target or another argument repeats a secret", Hint: "give a secret only in its own argument",
		})
	}
}

// proposal returns a copy with no secret in it. Names that the pack or the run has
// already stay as they are.
func (s *sealer) proposal(a *action, sent *pb.Proposal) *pb.Proposal {
	if s == nil {
		return sent
	}
	r, p := s.run, proto.CloneOf(sent)
	s.learnArguments(a, p.Arguments)
	// Whatever could be a secret under a misspelt name is one for this proposal.
	own := s.aside()
	for _, name := range names(p.Arguments.GetFields()) {
		if r.pack.maybeSecret(a, name) && len(own.prints) < maxGuessedPrints {
			own.learn(p.Arguments.Fields[name])
		}
	}
	if p.Arguments != nil {
		p.Arguments = own.arguments(a, p.Arguments)
	}
	p.Rationale = own.text(p.Rationale)
	if a == nil {
		p.Action = own.text(p.Action)
	}
	if p.Target != r.module {
		p.Target = own.text(p.Target)
	}
	if r.pack.runbooks[p.RunbookId] == nil {
		p.RunbookId = own.text(p.RunbookId)
	}
	for i, id := range p.EvidenceIds {
		if r.evidence.trustedByID[id] == nil {
			p.EvidenceIds[i] = own.text(id)
		}
	}
	return p
}

// maxGuessedPrints bounds the work for a proposal with many unknown arguments.
const maxGuessedPrints = 256

// learnArguments learns those that are secrets, or have the name of one.
func (s *sealer) learnArguments(a *action, arguments *structpb.Struct) {
	for _, name := range s.run.pack.secrets.arguments {
		if v := arguments.GetFields()[name]; v != nil && s.run.pack.maybeSecret(a, name) {
			s.learn(v)
		}
	}
}

func (s *sealer) arguments(a *action, sent *structpb.Struct) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	for name, v := range sent.Fields {
		declared := a != nil && a.declares(name)
		switch {
		case !declared && s.repeats(name):
			name, v = concealed, structpb.NewStringValue(concealed)
		case s.run.pack.maybeSecret(a, name):
			v = s.digest(v)
		default:
			v = s.value(v)
		}
		fields[name] = v
	}
	return &structpb.Struct{Fields: fields}
}

// maybeSecret reports whether an argument is a secret, or could be one under a
// misspelt action or name.
func (p *Pack) maybeSecret(a *action, name string) bool {
	if a == nil {
		return p.secrets.arguments != nil
	}
	t, declared := a.arguments[name]
	return t == condition.Secret || !declared && (a.secrets != nil || slices.Contains(p.secrets.arguments, name))
}
