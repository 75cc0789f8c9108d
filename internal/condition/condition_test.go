package condition

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"
)

var fields = Fields{"value": Number, "before": Number, "name": String, "extra": {Kind: "object"}}

func compile(tb testing.TB, text string) (*Condition, []Problem) {
	tb.Helper()
	scope, err := NewScope(fields, fields)
	if err != nil {
		tb.Fatal(err)
	}
	return scope.Compile(text)
}

func record(tb testing.TB, text string) *Record {
	tb.Helper()
	s := new(structpb.Struct)
	if err := protojson.Unmarshal([]byte(text), s); err != nil {
		tb.Fatal(err)
	}
	return NewRecord(s, fields)
}

func TestHolds(t *testing.T) {
	for _, tc := range []struct {
		text, item string
		want       bool
		err        error
	}{
		{text: `args.value + 1 == 3.5`, item: `{"value": 2.5}`, want: true},
		{
			text: `args.value in [1, 2.5] && 7 / 2 == 3.5 && 7 % 2 == 1 && -7.5 % 2 == -1.5`,
			item: `{"value": 1}`,
			want: true,
		},
		{
			text: `size(events) == 1 && events[size(events) - 1].value == 1 && events[0].value == 1`,
			item: `{"value": 1}`,
			want: true,
		},
		{
			text: `args.name.substring(0, 2) + "c" == "abc" && int(2.9) == 2`,
			item: `{"name": "abx"}`,
			want: true,
		},
		{text: `args.extra.list[1] * 2 == 0.6`, item: `{"extra": {"list": [0, 0.3]}}`, want: true},
		{
			text: `events.exists_one(e, e.value > 0) && events.map(e, e.value * 3) == [0.3]`,
			item: `{"value": 0.1}`,
			want: true,
		},
		{
			text: `timestamp("2030-01-01T10:00:00Z") - duration("1h") < ` +
				`timestamp("2030-01-01T09:30:00Z")`,
			item: `{}`,
			want: true,
		},

		{text: `args.before - args.value > 8`, item: `{"before": 78.9, "value": 70.9}`},
		{
			text: `args.before - args.value > 8`,
			item: `{"before": 78.9, "value": 70.89999999}`,
			want: true,
		},
		{
			text: `args.before + args.value == 0.0000003`,
			item: `{"before": 0.0000001, "value": 0.0000002}`,
			want: true,
		},

		{text: `events.exists(e, e.before > 1)`, item: `{}`},
		{text: `events.exists(e, !(e.before > 1))`, item: `{}`},
		{text: `events.all(e, e.before > 1)`, item: `{}`},
		{
			text: `!events.exists(e, e.before > 1) && size(events.filter(e, e.before != 1)) == 0`,
			item: `{}`,
			want: true,
		},
		{text: `events.exists(e, e.before > 1 || e.value > 1)`, item: `{"value": 2}`, want: true},
		{text: `events.exists(e, (has(e.before) ? e.before : 0) == 0)`, item: `{}`, want: true},
		{
			text: `events.exists(e, e.before > 1 || 1 / e.value > 1)`,
			item: `{"value": 0}`,
			err:  errDivision,
		},
		{text: `args.before > 1`, item: `{}`, err: errAbsent},

		{text: `args.value > 0`, item: `{"value": 9007199254740991}`, want: true},
		{
			text: `events.exists(e, e.value > 0)`,
			item: `{"value": 9007199254740993}`,
			err:  ErrLargeNumber,
		},
		{text: `args.value + 5 > 0`, item: `{"value": 9007199254740991}`, err: ErrLargeNumber},
		{text: `int(args.name) > 0`, item: `{"name": "9007199254740993"}`, err: ErrLargeNumber},
		{text: `double(args.name) > 0`, item: `{"name": "NaN"}`, err: ErrLargeNumber},
		{text: `events.exists(e, dyn(e).secret == "x")`, item: `{"secret": "x"}`, err: ErrMisfit},
	} {
		t.Run(tc.text, func(t *testing.T) {
			c, problems := compile(t, tc.text)
			if problems != nil {
				t.Fatal(problems)
			}
			r := record(t, tc.item)
			got, err := c.Holds(&Input{Events: []*Record{r}, Args: r})
			if got != tc.want || !errors.Is(err, tc.err) {
				t.Errorf("on %s: got %v, %v; want %v, %v", tc.item, got, err, tc.want, tc.err)
			}
		})
	}
}

func TestCostLimit(t *testing.T) {
	in := &Input{Events: slices.Repeat([]*Record{record(t, `{"value": 1}`)}, 10_000)}
	for text, want := range map[string]error{
		`events.exists(a, a.value > 1 || a.before - a.value > 8)`: nil,
		`events.exists(a, events.exists(b, a.value > b.value))`:   errCost,
	} {
		c, _ := compile(t, text)
		if _, err := c.Holds(in); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", text, err, want)
		}
	}
}

func TestProblems(t *testing.T) {
	for text, want := range map[string]string{
		"true &&\nevents.exists(e, e.valu > 1)": `27 unknown field "valu"`,
		`args.value + 1`:                        "must be true or false, but it is a number",
		`args.name > 1`:                         "(string, number)",
		`args.value == 9007199254740993`:        "14 a number beyond",
		`args.name.matches("(")`:                "invalid matches argument",
		`events.exists(e, e.value)`:             "a test",
		`args.value >`:                          "Syntax error",
	} {
		_, problems := compile(t, text)
		if got := fmt.Sprint(problems); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func BenchmarkHolds(b *testing.B) {
	c, _ := compile(b, `events.exists(e, e.name == "a" && e.before - e.value > 8)`)
	for _, n := range []int{1, 100, 10_000} {
		item := record(b, `{"name": "a", "before": 3, "value": 1}`)
		in := &Input{Events: slices.Repeat([]*Record{item}, n)}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if holds, err := c.Holds(in); holds || err != nil {
					b.Fatal(holds, err)
				}
			}
		})
	}
}
