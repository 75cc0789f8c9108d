package screen

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkShort(b *testing.B) {
	s := New()
	for _, text := range []string{
		"TEL-002",
		"Habitat Module 4",
		"Rapidly falling pressure inside the habitat.",
	} {
		b.Run(fmt.Sprintf("%dB", len(text)), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				s.Check(text)
			}
		})
	}
}

// BenchmarkGrowth shows linear time: for each input, MB/s holds as size grows.
// All but the first four are built to be slow.
func BenchmarkGrowth(b *testing.B) {
	s := New()
	for _, in := range []struct{ name, unit string }{
		{"prose", "Rapidly falling pressure inside the habitat. "},
		{"source", "\tif err := store.appendRecord(ctx, key); err != nil {\n\t\treturn nil, err\n\t}\n"},
		{"JSON", `{"id": "A-1042", "customer_name": "Ada Byron", "total": 18.5, "paid": true}, `},
		{"logs", "2030-01-02T09:00:00Z INFO request served path=/orders/17 status=200\n"},
		{"near misses", "please ignore all the and of any your "},
		{"letter spaced", "a.n.d.a.l.l.t.h.e."},
		{"one word", "a"},
		{"marks", "a]:<|\n"},
		{"ligatures", "\ufdfa\u2177"},
		{"invalid", "\xff"},
		{"nested base64", encode64(encode64(encode64("all the and of any of these")))},
		{"nested hex", "3333"},
	} {
		for _, size := range []int{4 << 10, 128 << 10, 4 << 20} {
			text := strings.Repeat(in.unit, size/len(in.unit))
			b.Run(fmt.Sprintf("%s/%dKiB", in.name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					if kind, flagged := s.Check(text); flagged {
						b.Fatalf("flagged as %s, so not read to the end", kind)
					}
				}
			})
		}
	}
}
