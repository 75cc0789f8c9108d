package document

import (
	"strconv"
	"strings"
	"unicode"
)

// A Node is a value in a document, with the place where it was written.
type Node struct {
	// Value is the node as encoding/json would decode it into an any.
	Value any
	// Spelling is a number or a boolean as it was written, such as 0012.
	Spelling string
	// At is where the value starts, and Key where its key does, if it has one.
	At, Key Position

	children map[string]*Node // by key, or by index in decimal
	text     string           // the whole file
}

// Get follows keys and list indexes. If the path leaves the document it returns
// an empty node at the last place reached, so that errors still point nearby.
func (n *Node) Get(path ...any) *Node {
	for _, step := range path {
		key, _ := step.(string)
		if i, ok := step.(int); ok {
			key = strconv.Itoa(i)
		}
		child, ok := n.children[key]
		if !ok {
			return &Node{At: n.Key, Key: n.Key, text: n.text}
		}
		n = child
	}
	return n
}

// Within returns the position of the rune at offset in a string node. Quotes,
// escapes and folding only add characters and move white space, so it finds the
// value's other characters in the file, one after another.
func (n *Node) Within(offset int) Position {
	value, _ := n.Value.(string)
	runes := []rune(value)
	upToOffset := string(runes[:min(offset+1, len(runes))])
	wanted := strings.Join(strings.Fields(upToOffset), "")
	lineStart := 0
	for range n.At.Line - 1 {
		lineStart += strings.IndexByte(n.text[lineStart:], '\n') + 1
	}
	at := Position{n.At.File, n.At.Line, 1}
	for _, r := range n.text[lineStart:] {
		inValue := at.Line > n.At.Line || at.Column >= n.At.Column
		if inValue && !unicode.IsSpace(r) {
			wanted = strings.TrimPrefix(wanted, string(r))
			if wanted == "" {
				return at
			}
		}
		at.Column++
		if r == '\n' {
			at.Line++
			at.Column = 1
		}
	}
	return n.At
}

// Path is Get for the steps of a JSON Pointer.
func (n *Node) Path(steps []string) *Node {
	for _, step := range steps {
		n = n.Get(step)
	}
	return n
}
