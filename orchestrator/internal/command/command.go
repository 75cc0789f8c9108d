// Package command runs a pack's command with a model's values in it: an
// argument list with no shell, a deadline and an output cap.
//
// It keeps a value from becoming an option, a second argument or code. It does
// not decide whether a command may run, and it is no sandbox: the program has
// the user's rights, and its output is untrusted until it has been screened.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"example.com/interlock/internal/procgroup"
)

const (
	defaultTimeout  = 10 * time.Second
	defaultMaxBytes = 64 << 10
	stderrBytes     = 1 << 10

	// pipeGrace is how long to wait for output from what the program left running.
	pipeGrace = 500 * time.Millisecond
)

// A Command is a program and a template for its arguments.
type Command struct {
	// Argv is the program, then its arguments. In an argument, {name} stands for
	// a value, and {{ and }} for literal braces.
	Argv     []string
	Timeout  time.Duration // 10 seconds if zero
	MaxBytes int           // of standard output; 64 KiB if zero
}

// Output is what a command wrote to standard output.
type Output struct {
	Text string // valid UTF-8
	Cut  bool   // there was more than MaxBytes, so the command was ended
}

// Check reports what is wrong with the command for an action that has the given
// parameters. It runs nothing, and does not need the program to be installed.
func (c Command) Check(parameters []string) error {
	_, err := c.compile(parameters)
	return err
}

// Run fills in the values and runs the command in the current directory, with no
// standard input. Nothing in its process group outlives the call. Reaching the
// cap is not an error; the deadline, cancellation and a non-zero exit are.
func (c Command) Run(ctx context.Context, values map[string]string) (Output, error) {
	templates, err := c.compile(slices.Sorted(maps.Keys(values)))
	if err != nil {
		return Output{}, err
	}
	argv := make([]string, len(templates))
	for i, t := range templates {
		argv[i], err = t.expand(values)
		if err != nil {
			return Output{}, err
		}
	}
	output, err := c.execute(ctx, argv)
	if err != nil {
		return Output{}, fmt.Errorf("%s: %w", argv[0], err)
	}
	return output, nil
}

func (c Command) execute(ctx context.Context, argv []string) (Output, error) {
	timeout := cmp.Or(c.Timeout, defaultTimeout)
	timedOut := fmt.Errorf("not finished after %v: %w", timeout, context.DeadlineExceeded)
	ctx, stop := context.WithTimeoutCause(ctx, timeout, timedOut)
	defer stop()
	stdout := cappedBuffer{limit: cmp.Or(c.MaxBytes, defaultMaxBytes), onCut: stop}
	stderr := cappedBuffer{limit: stderrBytes, onCut: func() {}}

	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = pipeGrace
	cmd.Env = slices.DeleteFunc(cmd.Environ(), isPrivate)

	err := runGroup(cmd)
	switch {
	case err == nil, stdout.cut, errors.Is(err, exec.ErrWaitDelay):
		return Output{Text: stdout.text(), Cut: stdout.cut}, nil
	case ctx.Err() != nil:
		return Output{}, context.Cause(ctx)
	case stderr.cut:
		return Output{}, fmt.Errorf("%w: %s [cut]", err, strings.TrimSpace(stderr.text()))
	case len(stderr.data) > 0:
		return Output{}, fmt.Errorf("%w: %s", err, strings.TrimSpace(stderr.text()))
	default:
		return Output{}, err
	}
}

// runGroup runs cmd, and ends whatever it started along with it.
func runGroup(cmd *exec.Cmd) error {
	procgroup.Isolate(cmd)
	cmd.Cancel = func() error { return procgroup.Kill(cmd) }
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { _ = procgroup.Kill(cmd) }() // fails when the group is already empty
	return cmd.Wait()
}

// isPrivate reports whether a NAME=value of the environment is kept from commands,
// whose output a model will read.
func isPrivate(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
	return strings.HasPrefix(name, "INTERLOCK_") ||
		strings.Contains(name, "API_KEY") ||
		strings.Contains(name, "APIKEY")
}
