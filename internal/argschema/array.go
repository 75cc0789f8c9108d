package argschema

import "github.com/santhosh-tekuri/jsonschema/v6/kind"

func (t *trial) array(items []any) {
	n := t.node
	if n.compiled.UniqueItems {
		t.unique(items)
	}
	prefix := min(len(n.prefixItems), len(items))
	for i := range prefix {
		t.requireItem(n.prefixItems[i], items, i)
	}
	others := n.otherItems
	switch {
	case others.forbidden && len(items) > prefix:
		t.fail(&kind.AdditionalItems{Count: len(items) - prefix})
	case others.schema != nil || others.stated && t.evaluated != nil:
		for i := prefix; i < len(items) && !t.done(); i++ {
			t.requireItem(others.schema, items, i)
		}
	}
	if n.contains != nil {
		t.contains(items)
	}
}

func (t *trial) requireItem(n *node, items []any, i int) {
	t.require(n, t.value.child("", items[i]))
	t.markEvaluated(i)
}

func (t *trial) unique(items []any) {
	seen := map[string]int{}
	for i := 0; i < len(items) && !t.done(); i++ {
		text := Canonical(items[i])
		t.spend(2 + len(text)/8)
		if first, repeated := seen[text]; repeated {
			t.fail(&kind.UniqueItems{Duplicates: [2]int{first, i}})
			return
		}
		seen[text] = i
	}
}

func (t *trial) contains(items []any) {
	fitting, misfits := t.tryContains(items)
	if t.done() {
		return
	}
	s := t.node.compiled
	least := 1
	if s.MinContains != nil {
		least = *s.MinContains
	}
	switch {
	case fitting >= least:
	case misfits != nil:
		for _, item := range misfits {
			t.failBy(t.node.contains, item)
		}
	case s.MinContains != nil:
		t.fail(&kind.MinContains{Want: *s.MinContains})
	default:
		t.fail(&kind.Contains{})
	}
	if s.MaxContains != nil && fitting > *s.MaxContains {
		t.fail(&kind.MaxContains{Want: *s.MaxContains})
	}
}

// tryContains returns how many items fit "contains", and the first few that do not.
func (t *trial) tryContains(items []any) (fitting int, misfits []value) {
	for i := 0; i < len(items) && !t.done(); i++ {
		item := t.value.child("", items[i])
		r := t.try(t.node.contains, t.scope, item)
		switch {
		case r.fits:
			fitting++
			if t.node.compiled.DraftVersion >= 2020 {
				t.markEvaluated(i)
			}
		case len(misfits) < maxFaults:
			misfits = append(misfits, item)
		}
	}
	return fitting, misfits
}

func (t *trial) unevaluatedItems(items []any) {
	if t.node.unevaluatedItems == nil {
		return
	}
	for i := range items {
		if !t.evaluated[i] {
			t.requireItem(t.node.unevaluatedItems, items, i)
		}
	}
}
