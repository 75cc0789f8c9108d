package document

import (
	"maps"
	"strconv"
)

// Aliases share nodes, so none is ever changed. These methods make new ones instead.

// NewNode returns a plain value that stands for what is at a position.
func NewNode(at Position, value any) *Node { return &Node{Value: value, At: at, Key: at} }

// IsMapping reports whether the node is a mapping.
func (n *Node) IsMapping() bool {
	_, ok := n.Value.(map[string]any)
	return ok
}

// IsList reports whether the node is a list.
func (n *Node) IsList() bool {
	_, ok := n.Value.([]any)
	return ok
}

// Members returns a copy of a mapping's members. Any other node has none.
func (n *Node) Members() map[string]*Node {
	members := map[string]*Node{}
	if n.IsMapping() {
		maps.Copy(members, n.children)
	}
	return members
}

// Items returns a copy of a list's items. Any other node has none.
func (n *Node) Items() []*Node {
	values, _ := n.Value.([]any)
	items := make([]*Node, len(values))
	for i := range items {
		items[i] = n.Get(i)
	}
	return items
}

// WithValue returns a plain value in the place of n.
func (n *Node) WithValue(value any) *Node {
	return &Node{Value: value, At: n.At, Key: n.Key, text: n.text}
}

// WithMembers returns a mapping in the place of n. Each member keeps its own position.
func (n *Node) WithMembers(members map[string]*Node) *Node {
	values := make(map[string]any, len(members))
	for key, member := range members {
		values[key] = member.Value
	}
	mapping := n.WithValue(values)
	mapping.children = members
	return mapping
}

// WithItems returns a list in the place of n. Each item keeps its own position.
func (n *Node) WithItems(items []*Node) *Node {
	values := make([]any, len(items))
	list := n.WithValue(values)
	list.children = make(map[string]*Node, len(items))
	for i, item := range items {
		values[i] = item.Value
		list.children[strconv.Itoa(i)] = item
	}
	return list
}

// With returns a copy of a mapping, in which key has another value.
func (n *Node) With(key string, value *Node) *Node {
	members := n.Members()
	members[key] = value
	return n.WithMembers(members)
}

// Without returns a copy of a mapping that lacks some keys.
func (n *Node) Without(keys ...string) *Node {
	members := n.Members()
	for _, key := range keys {
		delete(members, key)
	}
	return n.WithMembers(members)
}
