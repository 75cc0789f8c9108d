package condition

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestShifts(t *testing.T) {
	for text, want := range map[string][]string{
		`events.exists(e, e.name == "é > 1" && e.value > 8)`: {
			`events.exists(e, e.name == "é > 1" && e.value > 7)`,
		},
		"args.value <= 0.05 ||\n  -1.5 < args.value": {
			"args.value <= 0.06 ||\n  -1.5 < args.value",
			"args.value <= 0.05 ||\n  -1.6 < args.value",
		},
		`!(args.value >= -3) && args.value != 2`: {
			`!(args.value >= -2) && args.value != 2`,
		},
		`size(events.filter(e, e.value > 0)) == 1`: {
			`size(events.filter(e, e.value > -1)) == 1`,
			`size(events.filter(e, e.value > 1)) == 1`,
		},
		`args.name < "5" && args.value < 1e3`: nil,
	} {
		var easier []string
		for _, s := range Shifts(text) {
			if s.Eases {
				easier = append(easier, s.Text)
			}
		}
		if diff := cmp.Diff(want, easier); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}
