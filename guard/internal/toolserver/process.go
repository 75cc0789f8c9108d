package toolserver

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/internal/procgroup"
	"example.com/interlock/internal/safetext"
)

// stopGrace is how long a server gets at each step of being stopped. MCP clients
// kill a server, and so the gateway, a few seconds after they hang up.
const stopGrace = 500 * time.Millisecond

// A process is a tool server that speaks on its standard input and output.
type process struct {
	mcp.IOTransport
	cmd     *exec.Cmd
	exited  chan struct{} // closed once its group is dead and its errors are copied
	cutOnce sync.Once
}

func (s Server) start() (link, error) {
	cmd := exec.Command(s.Command[0], s.Command[1:]...)
	// Interlock's variables can hold a token, which is not the server's to use.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(strings.ToUpper(v), "INTERLOCK_") })
	procgroup.Isolate(cmd)

	// With pipes of our own, Wait neither discards the last output nor waits for
	// a child that has inherited them.
	stdout, childOut, outErr := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	stdin, inErr := cmd.StdinPipe()
	cmd.Stdout, cmd.Stderr = childOut, childErr
	err := errors.Join(outErr, errErr, inErr)
	if err == nil {
		err = cmd.Start()
	}
	_, _ = childOut.Close(), childErr.Close()
	if err != nil {
		_, _ = stdout.Close(), stderr.Close()
		return nil, fmt.Errorf("the tool server could not be started: %w", err)
	}

	p := &process{cmd: cmd, exited: make(chan struct{})}
	p.IOTransport = mcp.IOTransport{Reader: &output{Closer: stdout, lines: bufio.NewReader(stdout), log: s.Stderr}, Writer: stdin, MaxLineLength: MaxMessageBytes}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		for lines, more := bufio.NewReader(stderr), true; more; {
			more = copyLine(s.Stderr, lines)
		}
	}()
	go func() {
		defer close(p.exited)
		_ = cmd.Wait()          // explain reads the state
		_ = procgroup.Kill(cmd) // fails if it left nothing behind
		within(copied, stopGrace)
		_ = stderr.Close()
	}()
	return p, nil
}

// cut stops the server as the protocol says: by its input, then by signals.
func (p *process) cut() {
	p.cutOnce.Do(func() {
		_ = p.Writer.Close()
		for _, signal := range []func(*exec.Cmd) error{procgroup.Terminate, procgroup.Kill} {
			if !within(p.exited, stopGrace) {
				_ = signal(p.cmd)
			}
		}
		within(p.exited, 4*stopGrace) // another user's process, as under sudo, takes no signal
		_ = p.Reader.Close()
	})
}

func (p *process) explain(err error) error {
	if e, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return answer{e.Code, e.Message}
	}
	noCause := errors.Is(errors.Unwrap(err), mcp.ErrConnectionClosed) // with a cause it wraps two errors
	hungUp := noCause || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, new(*os.PathError))
	switch {
	case strings.Contains(err.Error(), "maximum line length"): // the SDK does not export this error
		return errTooLarge
	case !hungUp:
		return fmt.Errorf("the tool server sent something that is not MCP: %w", err)
	case within(p.exited, stopGrace):
		return fmt.Errorf("the tool server ended before it answered (%v)", p.cmd.ProcessState)
	}
	return errors.New("the tool server gave up on the request")
}

// An output is what a server writes, less the banner that many print before their
// first message. That goes to the log.
type output struct {
	io.Closer
	lines *bufio.Reader
	log   io.Writer
	begun bool
}

func (o *output) Read(p []byte) (int, error) {
	for !o.begun {
		first, err := o.lines.Peek(1)
		if err != nil {
			return 0, err
		}
		if o.begun = first[0] == '{'; !o.begun {
			copyLine(o.log, o.lines)
		}
	}
	return o.lines.Read(p)
}

// within reports whether done is closed before the time is up.
func within(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

// copyLine passes on a line that a server logs, in a form that cannot act on a
// terminal. It reports whether there was one.
func copyLine(w io.Writer, lines *bufio.Reader) bool {
	line, _, err := lines.ReadLine() // a long line comes in parts
	if err == nil {
		_, _ = fmt.Fprintln(w, "tool server:", safetext.Line(string(line)))
	}
	return err == nil
}
