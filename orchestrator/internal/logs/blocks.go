package logs

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
)

var newline = []byte{'\n'}

// A blockReader reads a file many whole lines at a time, so that the lines that
// do not match cost a few passes over memory and no work of their own.
type blockReader struct {
	size      int // bytes to read before looking for the end of a line
	lineBytes int // how much of one line to hold; at least size

	text        []byte // readable lines, each ending in \n; valid until next
	first, last int    // their numbers
	overlong    int    // lines so far that were longer than lineBytes

	ctx       context.Context
	r         bufio.Reader
	limited   io.LimitedReader // a field, so that a block allocates nothing
	err       error
	raw       bytes.Buffer
	unescaped []byte
}

// reset starts on another file, keeping the buffers.
func (b *blockReader) reset(ctx context.Context, r io.Reader) {
	b.r.Reset(normalized(ctx, r))
	b.ctx = ctx
	b.err = nil
	b.last = 0
	b.overlong = 0
}

// next reads a block, and reports whether there was one. The text that precedes
// an error is delivered: the end of a truncated log is often what matters.
func (b *blockReader) next() bool {
	if b.err != nil || b.ctx.Err() != nil {
		return false
	}
	b.raw.Reset()
	b.limited = io.LimitedReader{R: &b.r, N: int64(b.size)}
	_, b.err = b.raw.ReadFrom(&b.limited)
	if b.err == nil {
		b.finishLine() // which also meets the end of the file
	}
	kept := dropTerminalCodes(b.raw.Bytes())
	b.raw.Truncate(len(kept))
	if b.raw.Len() == 0 {
		return false
	}
	if !bytes.HasSuffix(b.raw.Bytes(), newline) {
		b.raw.Write(newline)
	}
	b.text = b.raw.Bytes()
	if bytes.IndexByte(b.text, '\\') >= 0 {
		b.unescaped = appendReadable(b.unescaped[:0], b.text)
		b.text = b.unescaped
	}
	b.first = b.last + 1
	b.last += bytes.Count(b.text, newline)
	return true
}

// finishLine reads to the end of the current line, dropping what exceeds
// lineBytes: a small gzip can hold a line larger than memory.
func (b *blockReader) finishLine() {
	room := b.lineBytes - len(lastLine(b.raw.Bytes()))
	for b.ctx.Err() == nil {
		var piece []byte
		piece, b.err = b.r.ReadSlice('\n')
		piece = bytes.TrimSuffix(piece, newline)
		fits := max(0, min(room, len(piece)))
		b.raw.Write(piece[:fits])
		room -= len(piece)
		if !errors.Is(b.err, bufio.ErrBufferFull) {
			break
		}
	}
	if b.err == nil {
		b.raw.Write(newline)
	}
	if room < 0 {
		b.overlong++
	}
}

// failure returns what ended the file early, if anything did.
func (b *blockReader) failure() error {
	if b.err == nil || errors.Is(b.err, io.EOF) {
		return nil
	}
	return fmt.Errorf("%s; read as far as line %d", describeError(b.err), b.last)
}

// cutLine splits text around its first \n.
func cutLine(text []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(text, newline)
	return line, rest
}

// lastLine returns what follows the last \n.
func lastLine(text []byte) []byte { return text[bytes.LastIndexByte(text, '\n')+1:] }
