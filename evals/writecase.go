package evals

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/safetext"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// WriteCase writes a suite with one case, which repeats a recorded run and
// expects what was decided then. An empty name stands for one from the run's id.
// It has no pack, so the case says that it lacks any data that the run read.
func WriteCase(w io.Writer, name string, entries iter.Seq2[*pb.Entry, error]) error {
	return CaseWriter{}.Write(w, name, entries)
}

// A CaseWriter is [WriteCase] with the means to keep the data that a run read. A comment in the
// suite names whatever it could not get or express.
type CaseWriter struct {
	// Pack returns the revision that a run began on.
	Pack func(*pb.Observation) (*policy.Pack, error)
	// Data finds the versions that decisions name, where the pack's own data is another.
	Data DataSource
}

// Write writes a suite with one case, as [WriteCase] does.
func (cw CaseWriter) Write(w io.Writer, name string, entries iter.Seq2[*pb.Entry, error]) error {
	b := &caseBuilder{labels: map[string]string{}, mentioned: map[string]bool{}}
	b.world.draws = map[policy.BudgetShare][]recordedDraw{}
	err := eachEvent(entries, func(entry *pb.Entry, event *pb.Event) error {
		if name == "" {
			name = "run-" + entry.RunId
		}
		if o := event.GetObservation(); o != nil {
			b.shapes = cw.shapesOf(entry.RunId, o)
		}
		b.add(entry, event)
		return nil
	})
	if err != nil {
		return err
	}
	if b.world.observation != nil {
		b.setWorld(b.steps[0])
		if err := cw.setData(b, b.steps[0]); err != nil {
			return err
		}
	}
	_, err = io.WriteString(w, b.suiteText(name))
	return err
}

const redactedNotice = "# This lacks what was withheld from the model, " +
	"and fails if a decision rested on that.\n" +
	"# For the whole run, use its id or an export made with --withheld.\n"

// suiteText has the case wait only if time mattered, so that most cases can also be
// played against a live server.
func (b *caseBuilder) suiteText(name string) string {
	const caseIndent, stepIndent = "  ", "      "
	var out strings.Builder
	writeItem := func(indent string, lines ...string) {
		fmt.Fprintf(&out, "%s- %s\n", indent, strings.Join(lines, "\n"+indent+"  "))
	}
	if b.redacted {
		out.WriteString(redactedNotice)
	}
	for _, missing := range b.missing {
		fmt.Fprintf(&out, "# This lacks %s.\n", safetext.Line(missing))
	}
	if kinds := b.standIns.kinds; kinds != nil {
		fmt.Fprintf(&out, standInsNotice, strings.Join(kinds, ", "))
	}
	if b.missing != nil || b.standIns.kinds != nil {
		out.WriteString("# It fails if a decision rested on that.\n")
	}
	out.WriteString("format: 1\ncases:\n")
	for i, s := range b.steps {
		if s.labels != nil {
			s.expect = cmp.Or(s.expect, new(expectation))
			s.expect.Labels = s.labels
		}
		if s.expect != nil {
			s.set("expect", s.expect)
		}
		if i == 0 {
			writeItem(caseIndent, append([]string{yamlLine("name", name)}, s.lines...)...)
			continue
		}
		if i == 1 {
			out.WriteString("    steps:\n")
		}
		if gap := s.at.Sub(b.steps[i-1].at); b.timeMattered && gap > 0 {
			writeItem(stepIndent, "wait: "+gap.String())
		}
		writeItem(stepIndent, s.lines...)
	}
	return out.String()
}

// A recordedStep is the text of a step. Its expectation is written last, because later
// events may add to it.
type recordedStep struct {
	at       time.Time
	lines    []string
	expect   *expectation
	labels   []string // those of the run after it, if it gave any
	standIns *standIns
}

func (s *recordedStep) set(key string, v any) {
	s.lines = append(s.lines, s.standIns.fill(key, yamlLine(key, v)))
}

// yamlLine writes the value as JSON, which is YAML too, so that no recorded text can
// pass for the suite's own structure.
func yamlLine(key string, v any) string {
	data, _ := safetext.JSON(asMessage(v)) // it was read from JSON
	return key + ": " + document.Inline(data)
}

func asMessage(v any) proto.Message {
	if m, ok := v.(proto.Message); ok {
		return m
	}
	data, _ := json.Marshal(v) // strings, numbers, and structs of them
	value := new(structpb.Value)
	_ = value.UnmarshalJSON(data)
	return value
}
