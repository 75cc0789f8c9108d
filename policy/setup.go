package policy

import (
	"fmt"
	"time"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/dataset"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// checkSetup checks what a test wants its run's rules to read.
func (p *Pack) checkSetup(setup *pb.TestSetup, isTest bool) error {
	switch {
	case setup == nil:
		return nil
	case !isTest:
		return invalid("setup", "only a test run can have one")
	case setup.Now != nil && !setup.Now.IsValid():
		return invalid("setup.now", "it is not a valid time")
	}
	for _, name := range packspec.Names(setup.Data) {
		if err := p.checkTestData(name, setup); err != nil {
			return err
		}
	}
	for i, used := range setup.Budgets {
		if fault := p.checkBudgetUsed(used); fault != "" {
			return invalid(fmt.Sprintf("setup.budgets[%d]", i), fault)
		}
	}
	return checkLength("setup.caller", setup.Caller, pb.MaxLabelBytes)
}

func (p *Pack) checkTestData(name string, setup *pb.TestSetup) error {
	spec := p.dataSpecs[name]
	if spec == nil {
		hint := document.Choices("the pack declares", packspec.Names(p.dataSpecs))
		return invalid("setup.data", fmt.Sprintf("there is no data set %.64q; %s", name, hint))
	}
	if err := jsonval.Storable(setup.Data[name]); err != nil {
		return invalid("setup.data."+name, "it "+err.Error())
	}
	if _, err := dataset.FromValue(setup.Data[name], spec); err != nil {
		return invalid("setup.data."+name, err.Error())
	}
	return nil
}

func (p *Pack) checkBudgetUsed(used *pb.BudgetUsed) (fault string) {
	switch budget := p.budgets[used.Budget]; {
	case budget == nil || budget.IsSum():
		var names []string
		for _, b := range p.Budgets() {
			names = append(names, b.Name)
		}
		hint := document.Choices("the pack has", names)
		return fmt.Sprintf("there is no budget %.64q; %s", used.Budget, hint)
	case used.Used < 0 || !condition.Exact(used.Used):
		return "used must be a number from 0 to 2^53"
	case used.Ago != nil && !used.Ago.IsValid() || used.Ago.AsDuration() < 0:
		return "ago must be a duration that is not negative"
	}
	return ""
}

// foldSetup takes in a test's setup. Data that does not fit a pack under which the run is
// replayed is missing, and so denies.
func (r *Run) foldSetup(setup *pb.TestSetup) {
	r.setup = setup
	for name, content := range setup.GetData() {
		if r.testData == nil {
			r.testData = Data{}
		}
		if spec := r.pack.dataSpecs[name]; spec != nil {
			r.testData[name], _ = dataset.FromValue(content, spec)
		}
	}
}

// clock returns the time that rules read when the server's is now.
func (r *Run) clock(now time.Time) time.Time {
	if start := r.setup.GetNow(); start != nil {
		return start.AsTime().Add(now.Sub(r.started))
	}
	return now.UTC()
}
