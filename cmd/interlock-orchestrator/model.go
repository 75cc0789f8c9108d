package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/internal/document"
	"example.com/interlock/modelclient"
	"example.com/interlock/orchestrator"
)

const scriptedNote = "MODEL: %s, a stand-in that plays a script; it is not a language model"

// newModel returns the model that --model names, and says what it is.
func (o *options) newModel(
	cmd *cobra.Command, orch *orchestrator.Orchestrator, stdin *lineReader,
) (modelclient.Client, error) {
	if err := o.checkModelFlags(); err != nil {
		return nil, cli.Usage(cmd, err)
	}
	out := cmd.OutOrStdout()
	scriptName, scripted := strings.CutPrefix(o.model, "script:")
	switch {
	case o.model == "human":
		cli.Note(out,
			"MODEL: human; you pick each step, and the server judges it as it would a model's")
		return modelclient.Human(orch.Scenario.WithTools(orch.Pack), stdin.readLine, out), nil
	case o.model == "offline":
		if replies := orch.Scenario.Offline(o.naive); replies != nil {
			cli.Note(out, scriptedNote, o.model)
			return modelclient.ScriptAfterPlan(replies), nil
		}
		cli.Note(out, "MODEL: offline, a stand-in that follows the runbooks it is shown; "+
			"it is not a language model")
		return modelclient.Offline(), nil
	case scripted:
		replies, err := loadScript(cmd, orch.Scenario, scriptName)
		if err != nil {
			return nil, err
		}
		cli.Note(out, scriptedNote, o.model)
		return modelclient.Script(replies), nil
	}
	client, err := modelclient.New(o.model, modelclient.Options{
		URL:     o.modelURL,
		Timeout: o.modelTimeout,
	})
	if err != nil {
		return nil, err
	}
	cli.Note(out, "MODEL: %s", o.model)
	return modelWithProgress{Client: client, name: o.model, out: cmd.ErrOrStderr()}, nil
}

func (o *options) checkModelFlags() error {
	standIn := o.model == "offline" || o.model == "human" || strings.HasPrefix(o.model, "script:")
	switch {
	case o.modelTimeout <= 0:
		return errors.New("--model-timeout must be more than zero")
	case o.modelURL != "" && standIn:
		return errors.New("--model-url needs a --model that has a server, such as ollama:MODEL")
	case o.model == "human" && o.naive:
		return errors.New("--naive has no steps for --model human to pick")
	}
	return nil
}

// loadScript returns the replies of one of the scenario's scripts, or else of a file.
func loadScript(
	cmd *cobra.Command, scenario *orchestrator.Scenario, nameOrFile string,
) ([]string, error) {
	if replies := scenario.Script(nameOrFile); replies != nil {
		return replies, nil
	}
	text, err := cli.ReadText(cmd, nameOrFile)
	if errors.Is(err, fs.ErrNotExist) {
		hint := document.Choices("the pack's scripts are", scenario.ScriptNames())
		return nil, fmt.Errorf("there is no script or file called %q\nhint: %s", nameOrFile, hint)
	}
	if err != nil {
		return nil, err
	}
	return orchestrator.ParseScript(nameOrFile, text)
}

// modelWithProgress shows progress while a model works on its reply.
type modelWithProgress struct {
	modelclient.Client
	name string
	out  io.Writer
}

func (m modelWithProgress) Complete(
	ctx context.Context, req modelclient.Request,
) (modelclient.Message, error) {
	stopProgress := cli.Progress(m.out, func() string { return m.name + " is thinking" })
	defer stopProgress()
	return m.Client.Complete(ctx, req)
}
