package packspec

import (
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ParseWindow reads the length of a budget's window: a duration of Go's, or whole days as in 30d.
func ParseWindow(text string) (_ time.Duration, ok bool) {
	if digits, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(digits, 10, 16)
		return time.Duration(days) * day, err == nil
	}
	d, err := time.ParseDuration(text)
	return d, err == nil
}

// FormatWindow writes the length of a window as a person would: 90s is 1m30s, and 168h is 7d.
func FormatWindow(d time.Duration) string {
	if d > day && d%day == 0 {
		return strconv.Itoa(int(d/day)) + "d"
	}
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
