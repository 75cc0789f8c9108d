package main

import "testing"

func TestCellsStayTextInASpreadsheet(t *testing.T) {
	marked := []string{
		"=1+1", "+A1", "-A1", "@SUM(A1)", "  =A1", `"=A1`, "＝A1", "#N/A", "'quoted", "TRUE",
		"007", "12345678901234567890", "1e5", " 1,5", "$5", "50%", "(12)", "1/2", "٣",
		"2030-01-31", "2030-01-31T14:00:00", "MARCH1", "3 sept", "9:30 pm",
	}
	for _, text := range marked {
		if got := textCell(text); got != "'"+text {
			t.Errorf("%q became %q", text, got)
		}
	}
	plain := []string{"", "refund", "may", "run1-d2", "2030-01-31T14:00:00Z", `{"a":-1}`, "a; b"}
	for _, text := range plain {
		if got := textCell(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
	for text, want := range map[string]string{
		"\t=A1":         `'\u0009=A1`,
		" \r=A1":        `' \u000d=A1`,
		"x\n=A1\x1b[2J": `x\u000a=A1\u001b[2J`,
		"\u00a0=A1":     `\u00a0=A1`,
		"x; =A1":        `x\u003b =A1`,
	} {
		if got := textCell(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
