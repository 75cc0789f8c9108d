package evals

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	pb "example.com/interlock/proto/interlock/v1"
)

// A world is what a case, or the defaults of a suite, say that rules read beyond the run.
type world struct {
	Principal *structpb.Struct           `json:"principal"`
	Now       string                     `json:"now"`
	Caller    string                     `json:"caller"`
	Data      map[string]*structpb.Value `json:"data"`
	Budgets   map[string]budgetUses      `json:"budgets"`
	Mode      packspec.Mode              `json:"mode"`

	node *document.Node // the mapping that has these keys
}

// A budgetUse is an amount that was taken from a budget before a case begins.
type budgetUse struct {
	Used float64 `json:"used"`
	Per  string  `json:"per,omitzero"`
	Ago  string  `json:"ago,omitzero"`
}

// budgetUses are written as an amount, as one use, or as a list of uses.
type budgetUses []budgetUse

func (u *budgetUses) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*[]budgetUse)(u))
	}
	*u = make(budgetUses, 1)
	if bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, &(*u)[0])
	}
	return json.Unmarshal(data, &(*u)[0].Used)
}

// over returns w, with the defaults for what it leaves out. Data sets and budgets go by name.
func (w *world) over(defaults *world) *world {
	return &world{
		Principal: cmp.Or(w.Principal, defaults.Principal),
		Now:       cmp.Or(w.Now, defaults.Now),
		Caller:    cmp.Or(w.Caller, defaults.Caller),
		Data:      overlay(defaults.Data, w.Data),
		Budgets:   overlay(defaults.Budgets, w.Budgets),
		Mode:      cmp.Or(w.Mode, defaults.Mode),
	}
}

func overlay[V any](below, above map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, below)
	maps.Copy(all, above)
	return all
}

// setup returns a checked world as a server takes it, or nil if it sets nothing.
func (w *world) setup() *pb.TestSetup {
	setup := &pb.TestSetup{Caller: w.Caller, Data: w.Data, Enforce: w.Mode == packspec.Enforce}
	if now, err := time.Parse(time.RFC3339, w.Now); err == nil {
		setup.Now = timestamppb.New(now)
	}
	for _, name := range packspec.Names(w.Budgets) {
		for _, use := range w.Budgets[name] {
			used := &pb.BudgetUsed{Budget: name, Per: use.Per, Used: use.Used}
			if ago, ok := packspec.ParseWindow(use.Ago); ok {
				used.Ago = durationpb.New(ago)
			}
			setup.Budgets = append(setup.Budgets, used)
		}
	}
	if proto.Size(setup) == 0 {
		return nil
	}
	return setup
}
