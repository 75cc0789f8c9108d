package dataset

import "fmt"

// addAll takes the content of a JSON or YAML file.
func (b *builder) addAll(root value) {
	if !b.checkRoot(root) {
		return
	}
	for _, item := range root.items {
		if b.isFull {
			return
		}
		b.addItem(root.kind, item)
	}
}

// checkRoot reports whether the outermost value has a shape that the declaration allows.
func (b *builder) checkRoot(root value) bool {
	var hint string
	switch {
	case !b.isTable() && root.kind != list:
		hint = `a set is a list, such as ["a", "b"], with nothing around it`
	case b.isTable() && root.kind == list && b.spec.Key == "" && len(root.items) > 0:
		hint = "name the field that rows are found by under key, or write a mapping from key to row"
	case b.isTable() && root.kind != list && root.kind != object:
		hint = "a table is a list of objects, or a mapping from key to object; an empty one is []"
	default:
		return true
	}
	b.stop(root.faultf(hint, "the data is %s", root))
	return false
}

// addItem takes an item of the outermost list, or a member of the outermost object.
func (b *builder) addItem(parent kind, item value) {
	key, bad := b.keyOfItem(parent, item)
	for i := 0; bad == nil && i < len(b.columns); i++ {
		b.cells[i], bad = item.member(b.columns[i].name)
		if b.columns[i].name == b.spec.Key {
			b.cells[i] = key
		}
	}
	if bad != nil {
		b.report(bad)
		return
	}
	b.add(key)
}

func (b *builder) keyOfItem(parent kind, item value) (value, *fault) {
	switch {
	case item.kind != object && b.isTable():
		hint := fmt.Sprintf("a row is an object with the declared fields, such as %q", b.columns[0].name)
		return item, item.faultf(hint, "%s is not a row", item)
	case parent == object:
		return b.keyOfMember(item)
	case item.kind != object:
		return item, nil
	case b.spec.Key == "":
		return item, item.faultf("name the field that holds the value under key; "+
			"in YAML, quote a value that has a colon", "an object is not a value of a set")
	}
	key, bad := item.member(b.spec.Key)
	if bad == nil && key.isEmpty() {
		bad = key.faultf("every row needs its key", "the row has no %s", quote(b.spec.Key))
	}
	return key, bad
}

// keyOfMember returns a member's name, unless the row gives another key for itself.
func (b *builder) keyOfMember(item value) (value, *fault) {
	key := value{kind: scalar, at: item.at, text: item.name}
	if b.spec.Key == "" {
		return key, nil
	}
	own, bad := item.member(b.spec.Key)
	if bad == nil && !own.isEmpty() && trim(own.text) != trim(key.text) {
		bad = own.faultf("make them the same, or write the table as a list",
			"the row under %s has %s as its %s", key, own, quote(b.spec.Key))
	}
	return key, bad
}
