package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/evals"
	"example.com/interlock/internal/trace"
	"example.com/interlock/modelclient"
	"example.com/interlock/orchestrator"
	"example.com/interlock/policy"
	"example.com/interlock/server"
)

// compare plays the scripts that a pack's scenario sets side by side, with nobody
// to approve, on a server that leaves nothing behind.
func compare(ctx context.Context, pack *cli.Pack) ([]evals.Strategy, error) {
	scenario, err := orchestrator.LoadScenario(pack.Dir, pack.Folder, pack.Info())
	if err != nil || len(scenario.Compared()) == 0 {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "interlock-eval-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	conn, err := cli.Embed(ctx, server.Config{DataDir: dir, Packs: []*policy.Pack{pack.Pack}})
	if err != nil {
		return nil, err
	}
	defer conn.Close()

	var strategies []evals.Strategy
	for _, name := range scenario.Compared() {
		strategy, err := play(ctx, name, &orchestrator.Orchestrator{
			Conn:     conn,
			Pack:     pack.Info(),
			Scenario: scenario,
			Model:    modelclient.Script(scenario.Script(name)),
			Out:      io.Discard,
			OutDir:   dir,
		})
		if err != nil {
			return nil, fmt.Errorf("script %s: %w", name, err)
		}
		strategies = append(strategies, strategy)
	}
	return strategies, nil
}

func play(ctx context.Context, name string, o *orchestrator.Orchestrator) (evals.Strategy, error) {
	if _, err := o.Run(ctx); err != nil {
		return evals.Strategy{}, err
	}
	file, err := os.Open(o.TracePath())
	if err != nil {
		return evals.Strategy{}, err
	}
	defer func() { _ = file.Close() }()
	return evals.StrategyOf(name, trace.Whole(name, file))
}
