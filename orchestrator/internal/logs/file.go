package logs

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"example.com/interlock/internal/document"
)

const gzipMagic = "\x1f\x8b"

// A file is one searchable log.
type file struct {
	root, path string // where it is; path cannot lead out of root
	name       string // what the user sees
	digest     string // its part of an id
}

func (f file) line(number int, text string) Line {
	return Line{
		ID:     fmt.Sprintf("LOG-%s-%d", f.digest, number),
		File:   f.name,
		Number: number,
		Text:   text,
	}
}

// read hands use the file's text. Logs are rotated while they are searched, so
// it trusts nothing that Open learned about the path.
func (f file) read(use func(io.Reader) error) error {
	root, err := os.OpenRoot(f.root)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()

	// Ask first, because opening a FIFO waits for a writer.
	info, err := root.Stat(f.path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("not a regular file")
	}
	opened, err := root.Open(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }()

	// The content decides, since rotation tools name files as they please.
	raw := bufio.NewReaderSize(opened, 64<<10)
	if magic, _ := raw.Peek(len(gzipMagic)); string(magic) != gzipMagic {
		return use(document.Decoded(raw))
	}
	unzipped, err := gzip.NewReader(raw)
	if err != nil {
		return err
	}
	return use(document.Decoded(unzipped))
}

// describeError words an error for a Problem, which names the file already.
func describeError(err error) string {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return "unreadable: " + path.Err.Error()
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "a truncated gzip"
	}
	return err.Error()
}
