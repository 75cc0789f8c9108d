package cmd_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// A job is a background program. Unlike with "exec ... &", a script can read its
// output while it runs, and check its exact exit code.
type job struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

type jobsKey struct{}

func jobs(ts *testscript.TestScript) map[string]*job {
	return ts.Value(jobsKey{}).(map[string]*job)
}

func jobNamed(ts *testscript.TestScript, name string) *job {
	j := jobs(ts)[name]
	if j == nil {
		ts.Fatalf("nothing was started as %q", name)
	}
	return j
}

func start(ts *testscript.TestScript, args []string) {
	name := args[0]
	create := func(suffix string) *os.File {
		file, err := os.Create(ts.MkAbs(name + suffix))
		ts.Check(err)
		ts.Defer(func() { _ = file.Close() })
		return file
	}
	j := &job{cmd: exec.Command(args[1], args[2:]...), done: make(chan struct{})}
	j.cmd.Dir = ts.MkAbs(".")
	j.cmd.Stdout = create(".out")
	j.cmd.Stderr = create(".err")
	// Only a program that testscript runs gets to see the script's whole environment.
	ts.Check(ts.Exec("environ"))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &j.cmd.Env))
	ts.Check(j.cmd.Start())
	go func() {
		j.err = j.cmd.Wait()
		close(j.done)
	}()
	ts.Defer(func() {
		_ = j.cmd.Process.Kill() // it may have exited
		<-j.done
	})
	jobs(ts)[name] = j
}

var signals = map[string]os.Signal{
	"INT":  os.Interrupt,
	"TERM": syscall.SIGTERM,
	"HUP":  syscall.SIGHUP,
	"KILL": os.Kill,
}

func sendSignal(ts *testscript.TestScript, args []string) {
	j := jobNamed(ts, args[0])
	ts.Check(j.cmd.Process.Signal(signals[args[1]]))
}

func finish(ts *testscript.TestScript, args []string) {
	name, code := args[0], args[1]
	j := jobNamed(ts, name)
	select {
	case <-j.done:
	case <-time.After(waitLimit):
		ts.Fatalf("%s is still running:\n%s%s",
			name, ts.ReadFile(name+".out"), ts.ReadFile(name+".err"))
	}
	_, _ = fmt.Fprint(ts.Stdout(), ts.ReadFile(name+".out"))
	_, _ = fmt.Fprint(ts.Stderr(), ts.ReadFile(name+".err"))
	checkCode(ts, code, j.err)
}
