package procgroup

import (
	"os/exec"
	"strconv"
)

// Isolate does nothing: Windows has no group to signal.
func Isolate(*exec.Cmd) {}

// Terminate is Kill: Windows cannot ask a console program to exit.
func Terminate(cmd *exec.Cmd) error { return Kill(cmd) }

// Kill ends the tree of processes under a started cmd. A child whose parent has
// exited is missed.
func Kill(cmd *exec.Cmd) error {
	taskkill := exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid))
	var killErr error
	// Once the process has been waited for, its id may be another's.
	err := cmd.Process.WithHandle(func(uintptr) { killErr = taskkill.Run() })
	if err != nil {
		return err
	}
	return killErr
}
