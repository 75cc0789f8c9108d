package ledger

import (
	"errors"
	"strings"
	"time"
)

// storable replaces, in the strings among args, what PostgreSQL refuses as text.
// Whatever must come back exactly and could hold such bytes is stored as bytes.
func storable(args []any) []any {
	for i, arg := range args {
		s, _ := arg.(string)
		if text := storableText(s); text != s {
			args[i] = text
		}
	}
	return args
}

func storableText(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// blob keeps an empty value from being bound as NULL.
func blob(b []byte) []byte {
	if b == nil {
		return []byte{}
	}
	return b
}

// nanos is a time as it is stored. Sub saturates where UnixNano would overflow.
func nanos(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Sub(time.Unix(0, 0)).Nanoseconds()
}

func fromNanos(n int64) time.Time {
	if n == 0 {
		return time.Time{}
	}
	return time.Unix(0, n).UTC()
}

// A storedTime scans what nanos made.
type storedTime struct{ *time.Time }

func (t storedTime) Scan(src any) error {
	n, ok := src.(int64)
	if !ok {
		return errors.New("a stored time is not a whole number")
	}
	*t.Time = fromNanos(n)
	return nil
}
