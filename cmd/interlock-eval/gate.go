package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/evals"
	"example.com/interlock/internal/atomicfile"
	pb "example.com/interlock/proto/interlock/v1"
)

// A gateResult is what --json prints.
type gateResult struct {
	Passed bool            `json:"passed"`
	Packs  []*evals.Report `json:"packs"`
}

// gatePacks loads every pack before it plays any, so that all their faults show at once.
func (o *options) gatePacks(cmd *cobra.Command, names []string) error {
	gates := make([]*packGate, len(names))
	errs := make([]error, len(names))
	for i, name := range names {
		gates[i], errs[i] = o.loadGate(cmd, name)
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	result := gateResult{Passed: true}
	for _, gate := range gates {
		report, err := o.runGate(cmd, gate)
		if err != nil {
			return err
		}
		result.Passed = result.Passed && report.Passed
		result.Packs = append(result.Packs, report)
		if !o.json {
			report.Print(cmd.OutOrStdout())
		}
	}
	if err := o.writeResult(cmd, result); err != nil {
		return err
	}
	if !result.Passed {
		return cli.ExitNo
	}
	return nil
}

func (o *options) writeResult(cmd *cobra.Command, result gateResult) error {
	if o.junit != "" {
		err := atomicfile.Write(o.junit, func(w io.Writer) error {
			return evals.WriteJUnit(w, result.Packs)
		})
		if err != nil {
			return err
		}
	}
	switch {
	case o.json:
		return cli.PrintJSON(cmd.OutOrStdout(), result)
	case result.Passed:
		cli.Note(cmd.OutOrStdout(), "GATE: PASS")
	default:
		cli.Note(cmd.OutOrStdout(), "GATE: FAIL")
	}
	return nil
}

// A packGate is a gate and the folder that it came from.
type packGate struct {
	evals.Gate
	from *cli.Pack
}

func (o *options) loadGate(cmd *cobra.Command, nameOrDir string) (*packGate, error) {
	pack, err := cli.LoadPack(cmd, nameOrDir)
	if err != nil {
		return nil, err
	}
	tests, err := evals.LoadFor(pack.Pack, pack.Dir, pack.Folder)
	if err != nil {
		return nil, err
	}
	if o.baseline != "" {
		text, err := cli.ReadText(cmd, o.baseline)
		if err != nil {
			return nil, err
		}
		if err := tests.SetBaseline(o.baseline, text); err != nil {
			return nil, err
		}
	}
	return &packGate{Gate: evals.Gate{Pack: pack.Pack, Tests: tests}, from: pack}, nil
}

func (o *options) runGate(cmd *cobra.Command, gate *packGate) (*evals.Report, error) {
	stopProgress := cli.TerminalProgress(cmd, func() string {
		played, planned := gate.Progress()
		return fmt.Sprintf("%s: played %d of %d cases", gate.Pack.Info().Name, played, planned)
	})
	defer stopProgress()
	if o.Server != "" {
		return o.runOnServer(cmd, gate)
	}
	return o.runInProcess(cmd, gate)
}

func (o *options) runOnServer(cmd *cobra.Command, gate *packGate) (*evals.Report, error) {
	var report *evals.Report
	err := o.CallAsOperator(cmd, func(client pb.PolicyServiceClient) (err error) {
		report, err = gate.Run(cmd.Context(), evals.Target{Client: client})
		return err
	})
	return report, err
}

// runInProcess also does what needs servers of its own: it compares the scenario's
// scripts, and tries the mutants.
func (o *options) runInProcess(cmd *cobra.Command, gate *packGate) (*evals.Report, error) {
	ctx := cmd.Context()
	launch := cli.Scratch(cmd.ErrOrStderr())
	target, stop, err := launch(ctx, gate.Pack)
	if err != nil {
		return nil, err
	}
	report, err := gate.Run(ctx, target)
	stop()
	if err != nil {
		return nil, err
	}
	report.Strategies, err = compare(ctx, gate.from)
	if err != nil {
		return nil, err
	}
	if !o.prove {
		return report, nil
	}
	if !report.Passed {
		cli.Note(cmd.ErrOrStderr(),
			"note: no mutation of %s was tried, because its suites must pass first", report.Pack)
		return report, nil
	}
	if err := gate.Prove(ctx, launch, report); err != nil {
		return nil, err
	}
	return report, nil
}
