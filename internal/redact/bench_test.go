package redact_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/interlock/internal/redact"
)

const megabyte = 1 << 20

func fill(unit string, size int) string { return strings.Repeat(unit, size/len(unit)+1)[:size] }

func ordinaryTexts(b *testing.B) [][2]string {
	read := func(names ...string) (text string) {
		for _, name := range names {
			content, err := os.ReadFile(name)
			if err != nil {
				b.Fatal(err)
			}
			text += string(content)
		}
		return fill(text, megabyte)
	}
	var logs, records strings.Builder
	r := rand.New(rand.NewPCG(1, 2))
	for logs.Len() < megabyte || records.Len() < megabyte {
		when := time.Unix(17e8+r.Int64N(1e8), 0).UTC().Format(time.RFC3339)
		fmt.Fprintf(&logs, "%s INFO request from 10.0.%d.%d GET /orders/%d status=200 took=%dms trace=%x\n",
			when, r.IntN(256), r.IntN(256), r.IntN(1e6), r.IntN(900), r.Uint64())
		fmt.Fprintf(&records, `{"id":%d,"name":"Ann Lee","url":"https://shop.example/u/%d",`+
			`"total":%.2f,"created":%q,"note":"Leave it at the door"},`,
			r.IntN(1e7), r.IntN(1e4), r.Float64()*500, when)
	}
	return [][2]string{
		{"prose", read("../../docs/trust.md", "../../docs/packs.md", "../../docs/architecture.md")},
		{"source", read("card.go", "find.go", "pattern.go", "privatekey.go", "http.go")},
		{"json", records.String()},
		{"logs", logs.String()},
	}
}

func timed(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

// BenchmarkOrdinaryText also reports how many times as fast as one plain regexp each is.
func BenchmarkOrdinaryText(b *testing.B) {
	badge := own("badge", `\bEMP-\d{6}\b`)
	for _, c := range ordinaryTexts(b) {
		text := c[1] + " EMP-123456 4111 1111 1111 1111"
		plain := timed(func() { badge.Regexp.FindAllStringIndex(text, -1) })
		run := func(f *redact.Finder) func(*testing.B) {
			return func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					f.Find(text)
				}
				b.ReportMetric(plain*float64(b.N)/b.Elapsed().Seconds(), "x-regexp")
			}
		}
		b.Run(c[0]+"/built-in", run(all))
		b.Run(c[0]+"/pattern", run(redact.New(nil, badge)))
	}
}

// BenchmarkHostileText reports the time a byte takes in a text 16 times as long, over the time
// it takes in the short one. Linear growth gives 1, and quadratic growth 16.
func BenchmarkHostileText(b *testing.B) {
	for name, unit := range map[string]string{
		"digits":        "4",
		"groups":        "4242 ",
		"short lines":   "4\n",
		"ibans":         "GB82 ",
		"prefixes":      "sk-",
		"glued tokens":  githubToken + "-",
		"glued kinds":   "4111111111111111" + awsKeyID + "-",
		"jwts":          "eyJ-",
		"dotted jwts":   "eyJ.",
		"urls":          "a://b:c",
		"names":         "api_key=",
		"headers":       "Authorization: Digest a=",
		"bare schemes":  "Bearer Basic ",
		"begin lines":   begin("RSA") + "\n",
		"unended keys":  begin("RSA") + "\n" + keyLine + "\n",
		"hidden begins": "Comment: " + begin("RSA") + "\nsome words " + hexadecimal(40) + "\n",
		"putty":         "+PuTTY-User-Key-File-3: ",
	} {
		b.Run(name, func(b *testing.B) {
			short, long := fill(unit, megabyte/16), fill(unit, megabyte)
			base := timed(func() {
				for range 16 {
					all.Find(short)
				}
			})
			b.SetBytes(megabyte)
			for b.Loop() {
				all.Find(long)
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/base, "growth")
		})
	}
}
