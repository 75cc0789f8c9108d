package condition

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"
)

func oneOf(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }

// drawTest writes a condition in and just beyond what the short cuts take. Its items
// are the names that the enclosing loops have bound.
func drawTest(t *rapid.T, items []string, size int) string {
	shape := rapid.IntRange(0, 9).Draw(t, "shape")
	switch {
	case size > 0 && shape < 4:
		left := drawTest(t, items, size-1)
		op := oneOf(t, "&&", "&&", "||")
		right := drawTest(t, items, size-1)
		return fmt.Sprintf("(%s %s %s)", left, op, right)
	case size > 0 && shape == 4:
		return "!(" + drawTest(t, items, size-1) + ")"
	case items == nil && shape == 5:
		return "size(events) " + oneOf(t, "== 0", "> 1")
	case items == nil || size > 0 && shape == 5:
		return drawLoop(t, items, size)
	case shape%2 == 0:
		return drawNameTest(t, items)
	}
	left := drawNumber(t, items)
	op := oneOf(t, " < ", " <= ", " == ", " != ", " >= ", " > ")
	right := drawNumber(t, items)
	return left + op + right
}

func drawLoop(t *rapid.T, items []string, size int) string {
	item := oneOf(t, "a", "b")
	list := oneOf(t, "events", "latest")
	macro := oneOf(t, "exists", "exists", "exists", "exists", "all", "exists_one")
	predicate := drawTest(t, append(slices.Clip(items), item), max(0, size-1))
	return fmt.Sprintf("%s.%s(%s, %s)", list, macro, item, predicate)
}

func drawNameTest(t *rapid.T, items []string) string {
	name := oneOf(t, items...) + ".name"
	return oneOf(t,
		name+` == "x"`,
		`"y" == `+name,
		name+` != "x"`,
		name+` in ["y", "z"]`,
		name+` < "y"`,
		name+" == "+items[0]+".name",
		"has("+name+")",
	)
}

func drawNumber(t *rapid.T, items []string) string {
	item := oneOf(t, items...)
	value, before := item+".value", item+".before"
	return oneOf(t, value, before, before+" - "+value, value+" + 0.1", "8", "0.3", "1 / "+value)
}

func drawItem(t *rapid.T) *Record {
	numbers := rapid.SampledFrom([]float64{0, 0.2, 8, 70.9, 78.9, -3, 1e-7, 1<<53 - 1, 1 << 53})
	values := map[string]any{}
	readable := Fields{}
	for _, name := range []string{"before", "name", "value"} {
		if rapid.IntRange(0, 9).Draw(t, "readable") > 0 {
			readable[name] = fields[name]
		}
		present := rapid.IntRange(0, 4).Draw(t, "present") > 0
		switch {
		case present && name == "name":
			values[name] = oneOf(t, "x", "y", "z", "w", "")
		case present:
			values[name] = numbers.Draw(t, name)
		}
	}
	s, _ := structpb.NewStruct(values)
	return NewRecord(s, readable)
}

func TestPropertyTheShortCutsAgreeWithCEL(t *testing.T) {
	scope, err := NewScope(fields, nil)
	if err != nil {
		t.Fatal(err)
	}
	var answered, skipped int
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := drawTest(t, nil, 3)
			c, problems := scope.Compile(text)
			if problems != nil {
				t.Fatal(text, problems)
			}
			for range 5 {
				items := rapid.SliceOfN(rapid.Custom(drawItem), 0, 3).Draw(t, "items")
				in := &Input{Events: items, Latest: items[len(items)/2:]}
				want, wantErr := c.evaluate(in)
				if c.direct != nil && c.direct(frame{in: in}) != unsure {
					answered++
				}
				got, err := c.Holds(in)
				if got != want || err != wantErr { //nolint:errorlint // the very same
					t.Fatalf("%s: got %v, %v, and CEL says %v, %v", text, got, err, want, wantErr)
				}
				for _, need := range c.Needs() {
					if !need.unmet(items) {
						continue
					}
					skipped++
					if want || wantErr != nil {
						t.Fatalf("%s: %v is unmet, and CEL says %v, %v", text, need, want, wantErr)
					}
				}
			}
		}
	})
	if answered < 100 || skipped < 100 {
		t.Errorf("only %d inputs were answered directly, and %d could be skipped", answered, skipped)
	}
}

// Or an answer would depend on which of its needs a pack's index happens to use.
func TestAnUnmetNeedComesBeforeTheCostLimit(t *testing.T) {
	c, _ := compile(t, `events.exists(a, events.exists(b, a.value - b.value > 100)) && `+
		`events.exists(e, e.name == "smoke")`)
	in := &Input{Events: slices.Repeat([]*Record{record(t, `{"value": 1}`)}, 1000)}
	if got, err := c.Holds(in); got || err != nil {
		t.Errorf("with no smoke: got %v, %v", got, err)
	}
	in.Events = append(in.Events, record(t, `{"name": "smoke"}`))
	if _, err := c.Holds(in); !errors.Is(err, errCost) {
		t.Errorf("with smoke: got %v", err)
	}
}
