package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/evals"
	"example.com/interlock/internal/trace"
	"example.com/interlock/orchestrator"
	pb "example.com/interlock/proto/interlock/v1"
)

// gradeOptions are the command line of interlock-eval grade.
type gradeOptions struct {
	pack  string
	terms []string
	json  bool
}

func gradeCommand() *cobra.Command {
	var g gradeOptions
	cmd := &cobra.Command{
		Use:   "grade TRACE",
		Short: "Grade the report of a recorded run",
		Long: `Grade a run and the report in its trace, with five checks and no model. It stops at an
event that was changed; to check who signed the trace, use interlock trace verify.

Exits 0 if all five pass, 1 if one fails and 2 for an error.`,
		Example: `  interlock-eval grade traces/latest.jsonl
  interlock-eval grade traces/latest.jsonl --terms certificate,expired`,
		Args: cli.Args(1, 1),
		RunE: g.run,
	}
	cmd.Flags().StringVar(&g.pack, "pack", "",
		"the `DIR` of the run's pack, if it is not a shipped one")
	cmd.Flags().StringSliceVar(&g.terms, "terms", nil,
		"the `WORDS` that a good report would use, in place of the example's")
	cmd.Flags().BoolVar(&g.json, "json", false, "print the result as JSON")
	return cmd
}

func (g *gradeOptions) run(cmd *cobra.Command, args []string) error {
	file, err := cli.Open(cmd, args[0])
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	rubricFor := func(o *pb.Observation) (evals.Rubric, error) { return g.rubric(cmd, o.Pack) }
	grade, err := evals.GradeRun(trace.Whole(args[0], file), rubricFor)
	if err != nil {
		return err
	}
	if g.json {
		if err := cli.PrintJSON(cmd.OutOrStdout(), grade); err != nil {
			return err
		}
	} else {
		grade.Print(cmd.OutOrStdout())
	}
	if !grade.Passed {
		return cli.ExitNo
	}
	return nil
}

// rubric returns what a run of the named pack is graded on.
func (g *gradeOptions) rubric(cmd *cobra.Command, packName string) (evals.Rubric, error) {
	pack, err := g.loadPack(cmd, packName)
	if err != nil {
		return evals.Rubric{}, err
	}
	terms, err := g.expectedTerms(pack)
	if err != nil {
		return evals.Rubric{}, err
	}
	return evals.Rubric{Pack: pack.Info(), Terms: terms}, nil
}

// loadPack returns the pack of that name, which must ask for a report.
func (g *gradeOptions) loadPack(cmd *cobra.Command, name string) (*cli.Pack, error) {
	// A name in a file must not choose a folder to read.
	if g.pack == "" && !slices.Contains(cli.ShippedNames(), name) {
		return nil, fmt.Errorf("the run is of pack %s, which is not a shipped one\n"+
			"hint: name its folder with --pack DIR", name)
	}
	pack, err := cli.LoadPack(cmd, cmp.Or(g.pack, name))
	if err != nil {
		return nil, err
	}
	info := pack.Info()
	if info.Name != name {
		return nil, fmt.Errorf("the run is of pack %s, not of %s", name, info.Name)
	}
	if !slices.ContainsFunc(info.Actions, (*pb.Action).GetGathers) {
		return nil, fmt.Errorf("pack %s asks for no report, so there is none to grade\n"+
			"hint: grade a run of a pack with report.gather, such as checkout", name)
	}
	return pack, nil
}

// expectedTerms returns those of --terms, or else the scenario's.
func (g *gradeOptions) expectedTerms(pack *cli.Pack) ([]string, error) {
	terms := slices.DeleteFunc(g.terms, func(term string) bool { return term == "" })
	if len(terms) == 0 {
		scenario, err := orchestrator.LoadScenario(pack.Dir, pack.Folder, pack.Info())
		if err != nil {
			return nil, err
		}
		terms = scenario.ExpectedTerms()
	}
	if len(terms) < 2 {
		return nil, errors.New("a report is graded on two expected terms, and there are fewer\n" +
			"hint: give them with --terms A,B, or as grade.terms in the scenario")
	}
	return terms, nil
}
