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

// blocks reads a file many whole lines at a time, so that the lines that do
// not match cost a few passes over memory and no work of their own.
type blocks struct {
	size      int // bytes to read before looking for the end of a line
	lineBytes int // how much of one line to hold; at least size

	text        []byte // readable lines, each ending in \n; valid until next
	first, last int    // their numbers
	overlong    int    // lines so far that were longer than lineBytes

	ctx       context.Context
	r         bufio.Reader
	quota     io.LimitedReader // a field, so that a block allocates nothing
	err       error
	raw       bytes.Buffer
	unescaped []byte
}

// reset starts on another file, keeping the buffers.
func (b *blocks) reset(ctx context.Context, r io.Reader) {
	b.r.Reset(plain(ctx, r))
	b.ctx, b.err, b.last, b.overlong = ctx, nil, 0, 0
}

// next reads a block, and reports whether there was one. The text that precedes
// an error is delivered: the end of a truncated log is often what matters.
func (b *blocks) next() bool {
	if b.err != nil || b.ctx.Err() != nil {
		return false
	}
	b.raw.Reset()
	b.quota = io.LimitedReader{R: &b.r, N: int64(b.size)}
	if _, b.err = b.raw.ReadFrom(&b.quota); b.err == nil {
		b.finishLine() // which also meets the end of the file
	}
	b.raw.Truncate(len(dropTerminalCodes(b.raw.Bytes())))
	if b.raw.Len() == 0 {
		return false
	}
	if !bytes.HasSuffix(b.raw.Bytes(), newline) {
		b.raw.Write(newline)
	}
	if b.text = b.raw.Bytes(); bytes.IndexByte(b.text, '\\') >= 0 {
		b.unescaped = appendReadable(b.unescaped[:0], b.text)
		b.text = b.unescaped
	}
	b.first, b.last = b.last+1, b.last+bytes.Count(b.text, newline)
	return true
}

// finishLine reads to the end of the current line, dropping what exceeds
// lineBytes: a small gzip can hold a line larger than memory.
func (b *blocks) finishLine() {
	room := b.lineBytes - len(lastLine(b.raw.Bytes()))
	for more := true; more && b.ctx.Err() == nil; {
		var piece []byte
		piece, b.err = b.r.ReadSlice('\n')
		more = errors.Is(b.err, bufio.ErrBufferFull)
		piece = bytes.TrimSuffix(piece, newline)
		b.raw.Write(piece[:max(0, min(room, len(piece)))])
		room -= len(piece)
	}
	if b.err == nil {
		b.raw.Write(newline)
	}
	if room < 0 {
		b.overlong++
	}
}

// failure returns what ended the file early, if anything did.
func (b *blocks) failure() error {
	if b.err == nil || errors.Is(b.err, io.EOF) {
		return nil
	}
	return fmt.Errorf("%s; read as far as line %d", cause(b.err), b.last)
}

// cutLine splits text around its first \n.
func cutLine(text []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(text, newline)
	return line, rest
}

// lastLine returns what follows the last \n.
func lastLine(text []byte) []byte { return text[bytes.LastIndexByte(text, '\n')+1:] }
