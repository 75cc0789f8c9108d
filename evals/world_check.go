package evals

import (
	"fmt"
	"io/fs"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/dataset"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const (
	exampleTime = "2030-01-07T10:00:00+01:00"
	timeHint    = "write a date, a time and its offset from UTC, such as " + exampleTime
)

// LoadFor is Load, and also refuses what the suites set that does not fit their pack.
// [Gate.Run] would refuse it too, but only once it has a server.
func LoadFor(pack *policy.Pack, dir string, folder fs.FS) (*Tests, error) {
	t, err := Load(dir, folder)
	if err != nil {
		return nil, err
	}
	written, err := packspec.FromFiles(pack.Files())
	if err != nil {
		return nil, err
	}
	if err := t.checkAgainst(written, pack.Info().Labels); err != nil {
		return nil, err
	}
	return t, nil
}

// check reports the faults that show without the pack.
func (w *world) check(fault faultFunc) {
	checkTime(w.Now, w.node.Get("now"), timeHint, fault)
	if len(w.Caller) > pb.MaxLabelBytes {
		fault(w.node.Get("caller"), fmt.Sprintf("the caller is over %d bytes", pb.MaxLabelBytes),
			"write the name of a token")
	}
	for name, uses := range w.Budgets {
		for i, use := range uses {
			if ago, ok := packspec.ParseWindow(use.Ago); use.Ago != "" && (!ok || ago < 0) {
				fault(w.useNode(name, i).Get("ago"), fmt.Sprintf("%q is not a length of time", use.Ago),
					"write one such as 90s, 23h or 7d")
			}
		}
	}
}

func checkTime(text string, at *document.Node, hint string, fault faultFunc) {
	t, err := time.Parse(time.RFC3339, text)
	if text != "" && (err != nil || !timestamppb.New(t).IsValid()) {
		fault(at, fmt.Sprintf("%q is not a time", text), hint)
	}
}

// useNode returns where one use of a budget is written.
func (w *world) useNode(budget string, i int) *document.Node {
	n := w.node.Get("budgets", budget)
	if n.IsList() {
		return n.Get(i)
	}
	return n
}

// checkAgainst reports what the suites set or expect that the policy does not have, and the cases
// whose result would depend on when they are played. A principal is left to the server, so that a
// case can expect its error.
func (t *Tests) checkAgainst(written *packspec.Policy, labels []string) error {
	var errs document.Errors
	readsClock := timeUseOf(written).Clock
	lacksTime := func(c *testCase) bool { return c.decides() && c.setup.GetNow() == nil }
	known := expectable{labels: labels, resultRules: resultRuleIDs(written)}
	for _, s := range t.suites {
		s.Defaults.checkAgainst(written, faultsOf("defaults", &errs))
		for _, c := range s.Cases {
			fault := faultsOf("case "+c.Name, &errs)
			c.checkAgainst(written, fault)
			known.checkCase(c, fault)
		}
		i := slices.IndexFunc(s.Cases, lacksTime)
		if readsClock && i >= 0 {
			const format = "case %s: the pack reads now, and the case sets none, " +
				"so its result could depend on when the gate runs"
			errs.Add(s.Cases[i].position, fmt.Sprintf(format, s.Cases[i].Name),
				"set it for the whole suite, with defaults: {now: "+exampleTime+"}")
		}
	}
	return errs.Err()
}

func (w *world) checkAgainst(written *packspec.Policy, fault faultFunc) {
	for name, content := range w.Data {
		at := w.node.Get("data", name)
		spec := written.Data[name]
		if spec == nil {
			fault(at, fmt.Sprintf("unknown data set %q", name),
				document.Choices("the pack declares", packspec.Names(written.Data)))
		} else if _, err := dataset.FromValue(content, spec); err != nil {
			fault(at, fmt.Sprintf("data %s: %v", name, err), "write it as a JSON or YAML file would hold it")
		}
	}
	for name := range w.Budgets {
		if written.Budgets[name] == nil {
			fault(w.node.Get("budgets", name), fmt.Sprintf("unknown budget %q", name),
				document.Choices("the pack has", packspec.Names(written.Budgets)))
		}
	}
}

// timeUseOf says how any of a policy's rules, labels and budgets depend on time.
func timeUseOf(written *packspec.Policy) condition.TimeUse {
	rules := slices.Clone(written.Rules)
	var texts []string
	for _, action := range written.Actions {
		rules = append(rules, action.Rules...)
		for _, label := range action.Labels {
			texts = append(texts, label.When)
		}
	}
	for _, rule := range rules {
		texts = append(texts, rule.Require)
		if budget := written.Budgets[rule.AddsTo]; budget != nil {
			texts = append(texts, budget.Per)
		}
	}
	var all condition.TimeUse
	lets := condition.NewLets(written.Let)
	for _, text := range texts {
		use := condition.TimeUseOf(lets.WrittenOut(text))
		all.Clock = all.Clock || use.Clock
		all.Ages = all.Ages || use.Ages
	}
	return all
}
