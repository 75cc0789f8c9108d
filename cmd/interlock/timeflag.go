package main

import (
	"errors"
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
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			*f.at = at
			return nil
		}
	}
	return errors.New("write a date such as 2030-01-31, " +
		"a time with its zone such as 2030-01-31T14:00:00Z, or a duration such as 24h")
}
