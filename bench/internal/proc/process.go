// Package proc starts and stops the benchmark's servers, and reads what they use
// from Linux's /proc. It signals only processes that it started.
package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// timeout is how long a server may take to start or to stop.
const timeout = time.Minute

// A Process is a running server.
type Process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

// Start starts cmd, with its output going to a file in its folder, and returns
// once ready succeeds.
func Start(ctx context.Context, cmd *exec.Cmd, ready func() error) (*Process, error) {
	log, err := os.CreateTemp(cmd.Dir, "output")
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout = log
	cmd.Stderr = log
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	// An interrupt reaches only the harness, and no server outlives it.
	cmd.SysProcAttr.Setpgid = true
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Stop reports how it ended
		close(p.exited)
	}()
	if err := p.awaitReady(ctx, ready); err != nil {
		return nil, err
	}
	return p, nil
}

// awaitReady polls until ready succeeds. After an error the server has ended.
func (p *Process) awaitReady(ctx context.Context, ready func() error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		err := ready()
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return p.failure()
		case <-ctx.Done():
			stopErr := p.Stop()
			return errors.Join(fmt.Errorf("%s did not start: %w", p.cmd.Path, err), stopErr)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Stop ends the server, if it still runs, and fails unless it ended cleanly.
func (p *Process) Stop() error {
	_ = p.cmd.Process.Signal(os.Interrupt) // fails only if it has ended
	kill := time.AfterFunc(timeout, func() { _ = p.cmd.Process.Kill() })
	defer kill.Stop()
	<-p.exited
	if !p.cmd.ProcessState.Success() {
		return p.failure()
	}
	return nil
}

// Usage returns what the server uses.
func (p *Process) Usage() (Usage, error) { return usageOf(p.cmd.Process.Pid) }

func (p *Process) failure() error {
	output, readErr := os.ReadFile(p.log)
	tail := output[max(0, len(output)-2000):]
	err := fmt.Errorf("%s: %s\n%s", filepath.Base(p.cmd.Path), p.cmd.ProcessState, tail)
	return errors.Join(err, readErr)
}
