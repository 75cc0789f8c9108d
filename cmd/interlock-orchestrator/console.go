package main

import (
	"context"
	"time"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/modelclient"
	"example.com/interlock/orchestrator"
	pb "example.com/interlock/proto/interlock/v1"
)

// turnLength is long enough to read a turn in.
const turnLength = 2 * time.Second

// runInConsole plays the run in the console, and stays until it is interrupted.
func runInConsole(
	ctx context.Context, conn *cli.Conn, orch *orchestrator.Orchestrator,
) (pb.RunStatus, error) {
	console, err := conn.Console()
	if err != nil {
		return 0, err
	}
	cli.Note(orch.Out, "CONSOLE: %s", console.SignInLink("/runs/latest"))
	orch.Model = pacedModel{orch.Model}
	status, err := orch.Run(ctx)
	if err == nil && ctx.Err() == nil {
		cli.Note(orch.Out, "The console stays up at %s until Ctrl-C.", console.URL())
		<-ctx.Done()
	}
	return status, err
}

// pacedModel slows a model that replies at once.
type pacedModel struct{ modelclient.Client }

func (p pacedModel) Complete(
	ctx context.Context, req modelclient.Request,
) (modelclient.Message, error) {
	turn, cancel := context.WithTimeout(ctx, turnLength)
	defer cancel()
	reply, err := p.Client.Complete(ctx, req)
	<-turn.Done()
	return reply, err
}
