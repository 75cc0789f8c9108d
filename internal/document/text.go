package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes bounds a file. It leaves room for a request of the largest size to
// be indented.
const MaxBytes = 16 << 20

// Decoded returns r as UTF-8, honouring a byte-order mark.
func Decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Text reads a file as UTF-8 with LF line ends.
func Text(file string, r io.Reader) (string, error) {
	validated := transform.NewReader(Decoded(r), encoding.UTF8Validator)
	data, err := io.ReadAll(io.LimitReader(validated, MaxBytes+1))
	text := string(data)
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		at := positionAt(file, text, len(text))
		return "", errorAt(at, "this is not UTF-8 text", "save the file as UTF-8")
	case err != nil:
		return "", err
	case len(text) > MaxBytes:
		return "", fmt.Errorf("%s: the file is larger than the limit of %d MiB", file, MaxBytes>>20)
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}
