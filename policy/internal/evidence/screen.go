package evidence

import (
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/screen"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

func compileScreen(c *compile.Context, spec packspec.Screen) *screen.Screen {
	var patterns []*regexp.Regexp
	for i, text := range spec.Patterns {
		if pattern := c.Pattern(text, spec.At("patterns", i)); pattern != nil {
			patterns = append(patterns, pattern)
		}
	}
	if !spec.IsOn() {
		return nil
	}
	return screen.New(patterns...)
}

// Flags reports whether the pack's screen takes text for an instruction.
func (cat *Catalog) Flags(text string) bool {
	if cat.screen == nil {
		return false
	}
	_, flagged := cat.screen.Check(text)
	return flagged
}

// Marks reports whether the screen lets flagged text pass, and labels the run.
func (cat *Catalog) Marks() bool { return cat.screen != nil && cat.flagged == packspec.Mark }

// Showable returns id if it may be shown even though its item may not, and otherwise "".
func (cat *Catalog) Showable(id string) string {
	if !packspec.IsID(id) || cat.Flags(id) {
		return ""
	}
	return id
}

// newCensor returns the censor that replaces each flagged string or number, and each flagged
// key along with its value.
func (cat *Catalog) newCensor() jsonval.Censor {
	censor := jsonval.Censor{
		Mark: pb.Quarantined,
		Text: func(text string) string { return quarantineIf(cat.Flags(text), text) },
	}
	if cat.screen != nil && cat.screen.HasPatterns() {
		censor.Figure = func(figure string) string {
			return quarantineIf(cat.screen.CheckFigure(figure), figure)
		}
	}
	return censor
}

func quarantineIf(flagged bool, text string) string {
	if flagged {
		return pb.Quarantined
	}
	return text
}

// A screening is what the screen has done to one field, or to a result that is not evidence.
type screening struct {
	replaced, marked bool
	linesRemoved     int
}

// screenValue returns what a model may see of v, and notes in done how that differs. If it does
// not, it returns v itself.
func (cat *Catalog) screenValue(v *structpb.Value, done *screening) *structpb.Value {
	switch {
	case cat.screen == nil:
		return v
	case cat.flagged == packspec.RemoveLines:
		return cat.screenEach(v, done, cat.removeLines)
	case cat.flagged == packspec.Mark:
		return cat.screenEach(v, done, cat.mark)
	}
	return cat.quarantine(v, done)
}

func (cat *Catalog) quarantine(v *structpb.Value, done *screening) *structpb.Value {
	if cat.screen == nil {
		return v
	}
	shown := cat.censor.Apply(v)
	done.replaced = done.replaced || shown != v
	return shown
}

// screenEach gives each string and key a treatment. A flagged number has no part to keep.
func (cat *Catalog) screenEach(
	v *structpb.Value, done *screening, treat func(string, *screening) string,
) *structpb.Value {
	censor := jsonval.Censor{Text: func(text string) string { return treat(text, done) }}
	if cat.censor.Figure != nil {
		censor.Figure = func(figure string) string {
			shown := cat.censor.Figure(figure)
			done.replaced = done.replaced || shown != figure
			return shown
		}
	}
	return censor.Apply(v)
}

func (cat *Catalog) removeLines(text string, done *screening) string {
	kept, removed := cat.screen.WithoutFlaggedLines(text)
	done.linesRemoved += removed
	return kept
}

// mark adds no second notice to a text that is replayed as a model saw it.
func (cat *Catalog) mark(text string, done *screening) string {
	const notice = pb.FlaggedNotice + "\n"
	if !cat.Flags(text) {
		return text
	}
	done.marked = true
	return notice + strings.TrimPrefix(text, notice)
}

// reasons says what was done to a field.
func (s screening) reasons(field string) (reasons []*pb.Reason) {
	add := func(code, what, hint string) {
		message := field + " held instruction-like text, " + what
		reasons = append(reasons, &pb.Reason{Code: code, Field: field, Message: message, Hint: hint})
	}
	const inTrace = "an operator can read the original in the trace"
	switch {
	case s.linesRemoved == 1:
		add(pb.CodeFieldQuarantined, "and 1 line was removed", inTrace)
	case s.linesRemoved > 1:
		add(pb.CodeFieldQuarantined, fmt.Sprintf("and %d lines were removed", s.linesRemoved), inTrace)
	case s.replaced:
		add(pb.CodeFieldQuarantined, "which was replaced", inTrace)
	}
	if s.marked {
		add(pb.CodeFieldFlagged, "which stands behind a notice", "the notice is not part of the text")
	}
	return reasons
}

// Screen returns what a model may see of a part of a reply that is not evidence, and how that
// differs. If it does not, the view is the value itself.
func (cat *Catalog) Screen(part string, sent *structpb.Value) (view *structpb.Value, _ []*pb.Withholding) {
	var done screening
	view = cat.screenValue(sent, &done)
	var withholdings []*pb.Withholding
	for _, reason := range done.reasons(part) {
		withholdings = append(withholdings, &pb.Withholding{Reason: reason})
	}
	return view, withholdings
}
