package logs

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const (
	sniffBytes = 8000    // as far as git looks for a NUL
	holeBytes  = 1 << 30 // how many NULs may come before them
)

var (
	errEmpty    = errors.New("an empty file")
	errBinary   = errors.New("a binary file (it holds NUL bytes)")
	errOnlyNULs = errors.New("only NUL bytes, as far as it was read (1 GiB at most)")
	errUnmarked = errors.New("every other byte is NUL, as in UTF-16 with no byte-order mark; " +
		"save it as UTF-8")
)

// checkText refuses what has no lines to offer. An error that comes after some
// text is left for the search to report, along with what it could read.
func checkText(r io.Reader) error {
	start, hole, err := skipHole(r)
	switch {
	case len(start) > 0:
		return checkNULs(start)
	case !errors.Is(err, io.EOF):
		return err
	case hole > 0:
		return errOnlyNULs
	default:
		return errEmpty
	}
}

// skipHole returns the start of what follows the leading NULs, and their number.
// They are what a writer leaves when its log is rotated by truncation.
func skipHole(r io.Reader) (start []byte, hole int, _ error) {
	buffer := make([]byte, sniffBytes)
	nuls := make([]byte, sniffBytes)
	for hole < holeBytes {
		n, err := r.Read(buffer)
		if !bytes.Equal(buffer[:n], nuls[:n]) {
			start = bytes.TrimLeft(buffer[:n], "\x00")
			hole += n - len(start)
			rest, _ := io.ReadAll(io.LimitReader(r, int64(sniffBytes-len(start))))
			return append(start, rest...), hole, nil
		}
		hole += n
		if err != nil {
			return nil, hole, err
		}
	}
	return nil, hole, errOnlyNULs
}

// checkNULs tells lines of text that have stray NULs from what is not text.
func checkNULs(start []byte) error {
	pieces := bytes.FieldsFunc(start, func(r rune) bool { return r == 0 })
	text := slices.Concat(pieces...)
	controls := 0
	for _, c := range text {
		if c < ' ' && c != esc && (c < '\a' || c > '\r') {
			controls++
		}
	}
	switch {
	case len(text) == len(start):
		return nil
	case controls*50 > len(text): // one in ten of random bytes
		return errBinary
	case len(pieces)*2 > len(text):
		return errUnmarked
	case !bytes.ContainsAny(text, "\r\n"):
		return errBinary
	default:
		return nil
	}
}
