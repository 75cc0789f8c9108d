// Package engine sets up each thing that the benchmark measures, and speaks its
// protocol. The callers share the cores with the servers, so every engine encodes
// its requests before any is timed, and reads only the verdict of a reply.
package engine

import (
	"context"
	"fmt"
	"net"
	"os/exec"

	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/proc"
)

// An Engine is running, and ready to decide the cases that it was started with.
type Engine interface {
	load.Target
	// Usage returns what its servers use.
	Usage() (proc.Usage, error)
	// Stop ends its servers.
	Stop() error
}

// A Recorder is an engine that keeps its decisions.
type Recorder interface {
	// Recorded counts those made since it started. It may stop the engine.
	Recorded(context.Context) (int, error)
}

// A Launcher knows where the programs are, and the runtime settings that they all get.
// Each of its methods starts an engine in a folder of that engine's own.
type Launcher struct {
	Bin              string // holds interlock, opa, cerbos and floor
	Postgres         string // holds initdb and postgres
	Profiles         string // optional: takes a CPU profile of each Interlock server
	GOGC, GOMAXPROCS int
}

// start runs a program that will listen on address. It inherits no environment,
// which could send it to another store or have it export spans.
func (l Launcher) start(
	ctx context.Context, dir, address, program string, args ...string,
) (*proc.Process, error) {
	cmd := exec.Command(l.Bin+"/"+program, args...)
	cmd.Dir = dir
	cmd.Env = []string{
		"HOME=" + dir,
		fmt.Sprint("GOGC=", l.GOGC),
		fmt.Sprint("GOMAXPROCS=", l.GOMAXPROCS),
	}
	return proc.Start(ctx, cmd, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// freeAddress returns a loopback address that nothing listens on.
func freeAddress() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}
