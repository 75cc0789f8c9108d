package command

import "strings"

// A cappedBuffer keeps the first limit bytes written to it. It accepts the rest too, so
// that the writer never blocks on a full pipe.
type cappedBuffer struct {
	limit int
	onCut func()
	data  []byte
	cut   bool
}

func (c *cappedBuffer) Write(p []byte) (int, error) {
	n := min(len(p), c.limit-len(c.data))
	c.data = append(c.data, p[:n]...)
	if n < len(p) {
		c.cut = true
		c.onCut()
	}
	return len(p), nil
}

func (c *cappedBuffer) text() string {
	text := strings.ToValidUTF8(string(c.data), "\uFFFD")
	if c.cut {
		return strings.TrimSuffix(text, "\uFFFD") // the half of a rune that fitted
	}
	return text
}
