package logs

import (
	"bufio"
	"bytes"
	"context"
	"io"
)

// lineEndBytes is how much of a file is read to learn what ends its lines.
const lineEndBytes = 64 << 10

// normalized returns the text of r with no NULs, and with a \n at the end of each line.
//
// A lone \r ends a line only in a file that does not use \n. In one that does, it
// redraws a progress bar, and counting it would put line numbers out of step with
// those of grep and of editors.
func normalized(ctx context.Context, r io.Reader) io.Reader {
	text := bufio.NewReaderSize(withoutNULs{ctx, r}, lineEndBytes)
	start, _ := text.Peek(lineEndBytes)      // the next read meets the error again
	start = bytes.TrimSuffix(start, newline) // an editor adds one to any file
	if bytes.Contains(start, newline) {
		return text
	}
	return &crToLF{r: text}
}

// withoutNULs drops the NULs that a log gets when it is truncated under its
// writer, padded to a size, or caught in a crash.
type withoutNULs struct {
	ctx context.Context // a hole can be terabytes long
	r   io.Reader
}

func (w withoutNULs) Read(p []byte) (int, error) {
	for w.ctx.Err() == nil {
		n, err := w.r.Read(p)
		text := dropNULs(p[:n])
		if len(text) > 0 || n == 0 || err != nil {
			return len(text), err
		}
	}
	return 0, w.ctx.Err()
}

// dropNULs works in place.
func dropNULs(text []byte) []byte {
	first := bytes.IndexByte(text, 0)
	if first < 0 {
		return text
	}
	kept := text[:first]
	for _, c := range text[first:] {
		if c != 0 {
			kept = append(kept, c)
		}
	}
	return kept
}

// crToLF turns each \r, and each \r\n, into \n.
type crToLF struct {
	r       io.Reader
	afterCR bool
}

func (c *crToLF) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	kept := p[:0]
	for _, b := range p[:n] {
		switch {
		case b == '\r':
			kept = append(kept, '\n')
		case b != '\n' || !c.afterCR:
			kept = append(kept, b)
		}
		c.afterCR = b == '\r'
	}
	return len(kept), err
}
