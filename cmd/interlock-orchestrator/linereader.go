package main

import (
	"bufio"
	"context"
	"io"
)

// A lineReader is the one reader of standard input, which a person who plays the
// model shares with the one who approves.
type lineReader struct{ in *bufio.Reader }

func newLineReader(in io.Reader) *lineReader { return &lineReader{bufio.NewReader(in)} }

// readLine waits for a whole line. Once ctx has ended it, do not call it again.
func (r *lineReader) readLine(ctx context.Context) (string, error) {
	type typed struct {
		text string
		err  error
	}
	done := make(chan typed, 1)
	go func() {
		text, err := r.in.ReadString('\n')
		done <- typed{text, err}
	}()
	select {
	case t := <-done:
		return t.text, t.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
