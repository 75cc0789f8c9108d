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

// drawTest writes a condition in and just beyond what the short cuts take.
func drawTest(t *rapid.T, events []string, size int) string {
	switch shape := rapid.IntRange(0, 9).Draw(t, "shape"); {
	case size > 0 && shape < 4:
		return fmt.Sprintf("(%s %s %s)", drawTest(t, events, size-1), oneOf(t, "&&", "&&", "||"), drawTest(t, events, size-1))
	case size > 0 && shape == 4:
		return "!(" + drawTest(t, events, size-1) + ")"
	case events == nil && shape == 5:
		return "size(events) " + oneOf(t, "== 0", "> 1")
	case events == nil || size > 0 && shape == 5:
		event := oneOf(t, "a", "b")
		return fmt.Sprintf("%s.%s(%s, %s)", oneOf(t, "events", "latest"), oneOf(t, "exists", "exists", "exists", "exists", "all", "exists_one"), event,
			drawTest(t, append(slices.Clip(events), event), max(0, size-1)))
	case shape%2 == 0:
		e := oneOf(t, events...)
		return oneOf(t, e+`.name == "x"`, `"y" == `+e+".name", e+`.name != "x"`, e+`.name in ["y", "z"]`, e+`.name < "y"`, e+".name == "+events[0]+".name", "has("+e+".name)")
	}
	number := func() string {
		e := oneOf(t, events...)
		return oneOf(t, e+".value", e+".before", e+".before - "+e+".value", e+".value + 0.1", "8", "0.3", "1 / "+e+".value")
	}
	return number() + oneOf(t, " < ", " <= ", " == ", " != ", " >= ", " > ") + number()
}

func drawEvent(t *rapid.T) *Record {
	values, readable := map[string]any{}, Fields{}
	for _, name := range []string{"before", "name", "value"} {
		if rapid.IntRange(0, 9).Draw(t, "readable") > 0 {
			readable[name] = fields[name]
		}
		switch present := rapid.IntRange(0, 4).Draw(t, "present") > 0; {
		case present && name == "name":
			values[name] = oneOf(t, "x", "y", "z", "w", "")
		case present:
			values[name] = rapid.SampledFrom([]float64{0, 0.2, 8, 70.9, 78.9, -3, 1e-7, 1<<53 - 1, 1 << 53}).Draw(t, name)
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
				events := rapid.SliceOfN(rapid.Custom(drawEvent), 0, 3).Draw(t, "events")
				in := &Input{Events: events, Latest: events[len(events)/2:]}
				want, wantErr := c.evaluate(in)
				if c.direct != nil && c.direct(frame{in: in}) != unsure {
					answered++
				}
				if got, err := c.Holds(in); got != want || err != wantErr { //nolint:errorlint // the very same
					t.Fatalf("%s: got %v, %v, and CEL says %v, %v", text, got, err, want, wantErr)
				}
				for _, need := range c.Needs() {
					if !need.unmet(events) {
						continue
					}
					if skipped++; want || wantErr != nil {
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
	c, _ := compile(t, `events.exists(a, events.exists(b, a.value - b.value > 100)) && events.exists(e, e.name == "smoke")`)
	in := &Input{Events: slices.Repeat([]*Record{record(t, `{"value": 1}`)}, 1000)}
	if got, err := c.Holds(in); got || err != nil {
		t.Errorf("with no smoke: got %v, %v", got, err)
	}
	in.Events = append(in.Events, record(t, `{"name": "smoke"}`))
	if _, err := c.Holds(in); !errors.Is(err, errCost) {
		t.Errorf("with smoke: got %v", err)
	}
}
