package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"example.com/interlock/internal/safetext"
)

// Progress shows on w that slow work is going on, until stop is called. It asks
// status what to say, from another goroutine. Quick work shows nothing. A
// terminal gets one line that updates, and anything else a line now and then.
func Progress(w io.Writer, status func() string) (stop func()) {
	done := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() { showProgress(w, status, done) })
	return func() {
		close(done)
		showing.Wait()
	}
}

func showProgress(w io.Writer, status func() string, done <-chan struct{}) {
	terminal := IsTerminal(w)
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	width := 0 // of the longest line so far, which a later one must cover
	for seconds := 1; ; seconds++ {
		select {
		case <-done:
			if width > 0 {
				_, _ = fmt.Fprintf(w, "\r%*s\r", width, "")
			}
			return
		case <-ticker.C:
		}
		line := fmt.Sprintf("%s (%d s)", safetext.Line(status()), seconds)
		if terminal {
			width = max(width, len(line))
			_, _ = fmt.Fprintf(w, "\r%-*s", width, line)
		} else if seconds%15 == 1 {
			_, _ = fmt.Fprintln(w, line)
		}
	}
}

// TerminalProgress is Progress on the command's standard error, if that is a terminal.
// Anywhere else it shows nothing.
func TerminalProgress(cmd *cobra.Command, status func() string) (stop func()) {
	if !IsTerminal(cmd.ErrOrStderr()) {
		return func() {}
	}
	return Progress(cmd.ErrOrStderr(), status)
}
