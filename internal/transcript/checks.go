package transcript

import (
	"cmp"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/safetext"
	pb "example.com/interlock/proto/interlock/v1"
)

var resultsInWords = map[pb.CheckResult]string{
	pb.CheckResult_CHECK_RESULT_HELD:        "held",
	pb.CheckResult_CHECK_RESULT_FAILED:      "failed",
	pb.CheckResult_CHECK_RESULT_ASKED:       "asked for approval",
	pb.CheckResult_CHECK_RESULT_ERROR:       "could not be evaluated",
	pb.CheckResult_CHECK_RESULT_NOT_APPLIED: "did not apply",
	pb.CheckResult_CHECK_RESULT_NOT_REACHED: "not reached, because the arguments did not fit",
}

func resultInWords(r pb.CheckResult) string { return cmp.Or(resultsInWords[r], pb.Word(r)) }

func (p *Printer) ruleCheck(rule *pb.RuleCheck) {
	result := resultInWords(rule.Result)
	if rule.Waived {
		result += ", which had been given"
	}
	if rule.Shadow {
		result += ", in shadow mode"
	}
	p.Line("RULE %s: %s", rule.Id, result)
	if rule.Kind != "" {
		p.packText(strings.TrimSpace(rule.Argument+" "+rule.Kind), rule.Text)
	}
	switch {
	case rule.OnceUntrusted && rule.Result == pb.CheckResult_CHECK_RESULT_ASKED:
		p.Line("  it applies once the run has read untrusted text, which it had")
	case rule.OnceUntrusted:
		p.Line("  it applies once the run has read untrusted text")
	}
	p.valuesRead(rule.Read)
}

func (p *Printer) runbookCheck(runbook *pb.RunbookCheck) {
	result := "its condition " + resultInWords(runbook.Result)
	switch {
	case runbook.When == "":
		result = "it has no condition, so it permits nothing"
	case runbook.OnCitedEvents:
		result += " on the cited events, though it held on all the evidence"
	}
	p.Line("RUNBOOK %s: %s", runbook.Id, result)
	if runbook.Title != "" {
		p.Line("  title: %s", runbook.Title)
	}
	switch {
	case runbook.Prohibits && runbook.Cited:
		p.Line("  the proposal cites it, and it prohibits this action")
	case runbook.Prohibits:
		p.Line("  it prohibits this action")
	case runbook.Allows:
		p.Line("  the proposal cites it, and it allows this action while its condition holds")
	default:
		p.Line("  the proposal cites it, and this action is not among those that it allows")
	}
	if runbook.When != "" {
		p.packText("when", runbook.When)
	}
	p.valuesRead(runbook.Read)
}

// packText prints all of a text that a pack may have spread over several lines.
func (p *Printer) packText(label, text string) {
	p.verbatim("  " + safetext.Line(label+": "+strings.Join(strings.Fields(text), " ")))
}

func (p *Printer) valuesRead(read *pb.ValuesRead) {
	if read == nil {
		return
	}
	for _, v := range read.Values {
		p.verbatim("  " + valueInWords(v))
	}
	if read.ValuesLeftOut > 0 {
		p.Line("  values left out: %d", read.ValuesLeftOut)
	}
	if sum := read.Sum; sum != nil {
		p.Line("  %s stood at %s, and this call would take it to %s; the limit is %s",
			sum.Name, sum.Used, sum.Total, sum.Limit)
	}
	if read.Budget != nil {
		p.budgetRead(read.Budget)
	}
	if read.TrustedEvents != nil && len(read.Events) == 0 {
		p.Line("  it read no field of any event; trusted events that it had: %d", read.GetTrustedEvents())
	}
	for _, event := range read.Events {
		p.eventRead(event)
	}
	if read.EventsLeftOut > 0 {
		p.Line("  events that it read, and that are left out: %d", read.EventsLeftOut)
	}
}

func (p *Printer) budgetRead(use *pb.BudgetUse) {
	name := use.Budget
	if use.Per != "" {
		name += " of " + exactJSON(structpb.NewStringValue(use.Per))
	}
	p.Line("  %s stood at %s, and this call would add %s; the limit is %s in %s",
		name, use.Used, use.Amount, use.Max, packspec.FormatWindow(use.Window.AsDuration()))
	if use.RoomAt != nil {
		p.Line("  there was to be room at %s", timeInWords(use.RoomAt))
	}
}

func (p *Printer) eventRead(event *pb.EventRead) {
	name := "event " + event.EventId
	if event.EventId == "" {
		name = "a rejected or lost update"
	}
	var fields []string
	for _, field := range event.Fields {
		fields = append(fields, valueInWords(field))
	}
	p.verbatim("  " + safetext.Line(name+" from "+event.Source) + ": " + strings.Join(fields, ", "))
}

// valueInWords returns text that is safe to print.
func valueInWords(v *pb.ValueRead) string {
	words := safetext.Line(v.Name) + " was "
	switch {
	case v.Unknown:
		return words + "unknown"
	case v.Value == nil:
		return words + "absent"
	}
	words += exactJSON(v.Value)
	if v.Shortened {
		words += " (shortened)"
	}
	if v.Screened {
		words += " (as the model saw it; the condition read the original)"
	}
	if v.Origin != nil {
		words += ", which came from " + safetext.Line(v.Origin.Place())
	}
	return words
}
