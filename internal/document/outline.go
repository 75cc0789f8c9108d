package document

import "github.com/goccy/go-yaml/token"

// An outline is the mappings and lists that are open at a token, outermost first. It
// is an estimate, which only has to be good enough to refuse what is far out of bounds.
type outline []collection

type collection struct {
	bracketed bool
	list      bool // if it is not bracketed
	column    int  // if it is not bracketed
	keys      int  // if it is not bracketed
	base      int  // the length of the path to it
	path      int  // and of the path to its current value
}

// indexBytes is about what an index or a dot adds to a path.
const indexBytes = 3

func (o outline) top() *collection {
	if len(o) == 0 {
		return new(collection)
	}
	return &o[len(o)-1]
}

func (o *outline) push(c collection) {
	c.base = o.top().path + indexBytes
	c.path = c.base
	*o = append(*o, c)
}

func (o *outline) pop() { *o = (*o)[:max(len(*o)-1, 0)] }

func (o *outline) read(t *token.Token) {
	switch t.Type {
	case token.SequenceStartType, token.MappingStartType:
		o.push(collection{bracketed: true})
	case token.SequenceEndType, token.MappingEndType:
		o.closeBlocks()
		o.pop()
	case token.CollectEntryType:
		o.closeBlocks()
	case token.SequenceEntryType:
		o.entry(t.Position.Column, true)
	case token.MappingKeyType:
		o.entry(t.Position.Column, false)
	case token.MappingValueType:
		o.key(t)
	}
}

// key reads the colon after a key.
func (o *outline) key(colon *token.Token) {
	start := colon
	for continuesKey(start.Prev, colon) {
		start = start.Prev
	}
	o.entry(start.Position.Column, false)
	key := colon.Prev
	for key != nil && key.Type == token.CommentType {
		key = key.Prev
	}
	if key != nil {
		o.top().path = o.top().base + 1 + len(key.Value)
	}
}

// entry starts an item or a member at a column, having closed what is indented further.
// Between brackets, it lasts until the next comma.
func (o *outline) entry(column int, list bool) {
	for len(*o) > 0 && !o.top().bracketed && o.top().closesAt(column, list) {
		o.pop()
	}
	top := o.top()
	if top.bracketed && !list && top.path == top.base {
		return // a member of the bracketed mapping itself
	}
	if top.column != column || top.list != list {
		o.push(collection{list: list, column: column})
	}
	if !list {
		o.top().keys++
	}
}

// closesAt reports whether an entry ends c. A list may be indented no more than its key.
func (c *collection) closesAt(column int, list bool) bool {
	return c.column > column || c.column == column && c.list && !list
}

// closeBlocks ends the current entry of the innermost brackets.
func (o *outline) closeBlocks() {
	for len(*o) > 0 && !o.top().bracketed {
		o.pop()
	}
	o.top().path = o.top().base
}

// continuesKey reports whether t, which may be nil, can be part of the key before a colon.
func continuesKey(t, colon *token.Token) bool {
	return t != nil && t.Position.Line == colon.Position.Line && !isPunctuation(t)
}

func isPunctuation(t *token.Token) bool {
	return t.Indicator == token.BlockStructureIndicator ||
		t.Indicator == token.FlowCollectionIndicator
}
