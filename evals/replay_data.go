package evals

import (
	"errors"
	"fmt"
	"slices"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// A DataSource returns the version of a data set that a decision names, for the pack that is to
// read it.
type DataSource func(*policy.Pack, *pb.DataVersion) (*policy.DataSet, error)

// A DataError is a version of a data set without which a decision cannot be made again.
type DataError struct {
	Name, Digest string
	Err          error
}

func (e *DataError) Error() string {
	return fmt.Sprintf("it read version %.64s of data set %.64s: %v", e.Digest, e.Name, e.Err)
}

func (e *DataError) Unwrap() error { return e.Err }

// ErrDataUnfit is the cause of a DataError for a version that a changed pack cannot read.
var ErrDataUnfit = errors.New("that version lacks a field which the pack now declares")

// version returns a version from the pack, or else from the source, which may be nil.
func (source DataSource) version(pack *policy.Pack, v *pb.DataVersion) (*policy.DataSet, error) {
	if own := pack.Data()[v.Name]; own != nil && own.Digest() == v.Digest {
		return own, nil
	}
	if source == nil {
		return nil, &DataError{v.Name, v.Digest, errors.New("the pack does not have that version")}
	}
	set, err := source(pack, v)
	if err != nil {
		return nil, &DataError{v.Name, v.Digest, err}
	}
	return set, nil
}

// recordedData returns the pack's data, with the versions that a decision names in place of its own.
func (r *Replay) recordedData(pack *policy.Pack, d *pb.Decision) (policy.Data, error) {
	data := pack.Data()
	if r.CurrentData || len(d.Data) == 0 {
		return data, nil
	}
	declared, named := pack.DataFiles(), policy.Data{}
	isOther := false
	for _, v := range d.Data {
		if declared[v.Name] == "" {
			continue
		}
		named[v.Name] = nil // which is what a decision with no digest had
		if v.Digest != "" {
			set, err := r.Data.version(pack, v)
			if err != nil {
				return nil, err
			}
			named[v.Name] = set
		}
		isOther = isOther || data[v.Name] != nil && data[v.Name] != named[v.Name]
	}
	if isOther {
		r.OnOtherData++
	}
	return overlay(data, named), nil
}

// checkDataWasRead keeps a version that the pack could not read from passing for a new denial.
func (r *Replay) checkDataWasRead(was, now *pb.Decision) error {
	for _, v := range was.Data {
		isUnread := func(again *pb.DataVersion) bool { return again.Name == v.Name && again.Digest == "" }
		if !r.CurrentData && v.Digest != "" && slices.ContainsFunc(now.GetData(), isUnread) {
			return &DataError{v.Name, v.Digest, ErrDataUnfit}
		}
	}
	return nil
}

// meetsUnrecordedBudget reports whether a decision now tests a share that its record lacks.
func meetsUnrecordedBudget(was, now *pb.Decision) bool {
	return slices.ContainsFunc(now.GetBudgets(), func(again *pb.BudgetUse) bool {
		return !slices.ContainsFunc(was.Budgets, func(use *pb.BudgetUse) bool {
			return shareOf(use) == shareOf(again)
		})
	})
}

func shareOf(use *pb.BudgetUse) policy.BudgetShare {
	return policy.BudgetShare{Budget: use.Budget, Per: use.Per}
}
