package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/reason"
	pb "example.com/interlock/proto/interlock/v1"
)

// Work is what a run has done that an answer or a finding can rest on.
type Work struct {
	Evidence    *evidence.Store
	Gathered    map[string]bool // the actions that have returned evidence
	Unavailable []string        // the actions that the host cannot run
	Findings    map[string]*pb.Finding
}

// Gather returns the actions that must return evidence before an answer.
func (r *Rules) Gather() []string { return r.spec.Gather }

// ToGather returns those of them that a host can run.
func (r *Rules) ToGather(unavailable []string) []string {
	return slices.DeleteFunc(slices.Clone(r.spec.Gather), func(name string) bool {
		return slices.Contains(unavailable, name)
	})
}

// CitedIDs returns each id that an answer cites, once and in order.
func (r *Rules) CitedIDs(answer *pb.Proposal) []string {
	return idsOf(r.read(argument(answer, ArgText)).citations)
}

// CheckAnswer returns the ids that an answer cites, and the reasons to deny it.
func (r *Rules) CheckAnswer(answer *pb.Proposal, work Work) (cited []string, denials []*pb.Reason) {
	text := argument(answer, ArgText)
	a := answerCheck{Rules: r, work: work, toGather: r.ToGather(work.Unavailable)}
	a.checkGathered()
	a.checkSections(text)
	if r.citation == nil {
		return nil, a.denials
	}
	references := r.read(text)
	cited = idsOf(references.citations)
	a.checkCitations(cited)
	a.checkQuotations(references)
	a.checkSupport(cited)
	return cited, a.denials
}

// An answerCheck is the checking of one answer.
type answerCheck struct {
	*Rules
	work     Work
	toGather []string
	denials  []*pb.Reason
}

func (a *answerCheck) deny(code, message, hint string) {
	a.denials = append(a.denials, &pb.Reason{
		Code:    code,
		Field:   "arguments." + ArgText,
		Message: message,
		Hint:    hint,
	})
}

func (a *answerCheck) checkGathered() {
	missing := slices.DeleteFunc(slices.Clone(a.toGather), func(name string) bool {
		return a.work.Gathered[name]
	})
	if len(missing) > 0 {
		a.deny(pb.CodeEvidenceNotGathered,
			"no evidence has come yet from "+strings.Join(missing, ", "),
			"call "+missing[0]+" until it returns some")
	}
}

func (a *answerCheck) checkSections(text string) {
	if missing := a.missingSections(text); missing != nil {
		all := strings.Join(a.spec.Sections, ", ")
		a.deny(pb.CodeSectionMissing,
			"the report lacks, or leaves empty, "+strings.Join(missing, ", "),
			"start a line with each of these headings, and write below it: "+all)
	}
}

func (a *answerCheck) checkCitations(cited []string) {
	store := a.work.Evidence
	unknown := slices.DeleteFunc(slices.Clone(cited), func(id string) bool { return store.View(id) != nil })
	for _, id := range reason.Listed(unknown) {
		shown := cmp.Or(store.Catalog().Showable(id), "an id")
		a.deny(pb.CodeCitationUnknown,
			"the report cites "+shown+", which was not returned in this run",
			"cite only ids that a tool has returned, and write nothing else in the shape of an id")
	}
}

// maxQuotations bounds the work of checking an answer.
const maxQuotations = 100

// checkQuotations denies each quotation that is not in an item that it is cited to.
func (a *answerCheck) checkQuotations(refs references) {
	denied := 0
	deny := func(format string, args ...any) {
		denied++
		a.deny(pb.CodeQuoteNotVerbatim, fmt.Sprintf(format, args...),
			"copy the record's text exactly, beside its id, or drop the quotation marks")
	}
	if len(refs.quotations) > maxQuotations {
		deny("the report has %d quotations, and the limit is %d", len(refs.quotations), maxQuotations)
		return
	}
	for _, q := range refs.quotations {
		isSource := func(id string) bool { return isQuoted(a.work.Evidence.View(id), q.text) }
		switch {
		case denied == reason.MaxListed:
			return
		case q.unclosed:
			deny("the quotation on line %d is not closed", q.line)
		case !slices.ContainsFunc(refs.citedFor(q), isSource):
			deny("the quotation on line %d is not verbatim in the record that it cites", q.line)
		}
	}
}

// isQuoted reports whether a quotation is in an item as the model saw it. A line may be
// wrapped, so any run of white space equals any other.
func isQuoted(view *structpb.Struct, quotation string) bool {
	quotation = singleSpaced(strings.TrimRight(quotation, ".,"))
	return slices.ContainsFunc(evidence.Texts(view), func(text string) bool {
		return strings.Contains(text, quotation) || strings.Contains(singleSpaced(text), quotation)
	})
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// checkSupport counts the sources that an answer cites.
func (a *answerCheck) checkSupport(cited []string) {
	var quarantined []string
	sources := map[string]bool{}
	for _, id := range cited {
		view := a.work.Evidence.View(id)
		switch {
		case view == nil:
		case slices.Contains(evidence.Texts(view), pb.Quarantined):
			quarantined = append(quarantined, id)
		default:
			sources[view.Fields[evidence.KeySource].GetStringValue()] = true
		}
	}
	needed := a.categoriesNeeded()
	if len(sources) >= needed {
		return
	}
	message := fmt.Sprintf("the report needs support from %d categories, and has %d", needed, len(sources))
	if quarantined != nil {
		message += document.Choices("; a quarantined record is not support:", quarantined)
	}
	a.deny(pb.CodeSupportInsufficient, message, "cite, by id, records that different tools returned")
}

// categoriesNeeded is how many sources an answer must cite. It is fewer than the pack
// asks only if the host has too few to gather from.
func (a *answerCheck) categoriesNeeded() int {
	if len(a.toGather) == len(a.spec.Gather) {
		return a.spec.Categories
	}
	available := map[string]bool{}
	for _, name := range a.toGather {
		available[a.sourceOf[name]] = true
	}
	return min(a.spec.Categories, len(available))
}
