package main

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// A timeFlag holds a time. The zero time means that it is not set.
type timeFlag struct{ at *time.Time }

func (f timeFlag) Type() string { return "time" }

func (f timeFlag) String() string {
	if f.at.IsZero() {
		return ""
	}
	return f.at.Format(time.RFC3339)
}

func (f timeFlag) Set(text string) error {
	if ago, err := time.ParseDuration(text); err == nil {
		*f.at = time.Now().Add(-ago.Abs())
		return nil
	}
	if digits, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(digits, 10, 16); err == nil {
			*f.at = time.Now().Add(-time.Duration(days) * 24 * time.Hour)
			return nil
		}
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			*f.at = at
			return nil
		}
	}
	return errors.New("write a date such as 2030-01-31, " +
		"a time with its zone such as 2030-01-31T14:00:00Z, or a duration such as 24h or 7d")
}
