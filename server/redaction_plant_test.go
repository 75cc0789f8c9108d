package server

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

// Each planted value holds a tracer, which is this and a serial number. So a search needs to know
// no spelling, and can say through which input a value came.
const tracerPrefix = "45398642"

var (
	tracer = regexp.MustCompile(tracerPrefix + `\d{7}`)
	// filler is what a spelling, or the escapes of JSON and Go, can put between digits.
	filler = regexp.MustCompile(`\\+(u00a0|u202f|[nt])|[^0-9A-Za-z]`)
)

// A planter makes values that a pack redacts, and remembers where each went.
type planter struct {
	t      *rapid.T
	inputs map[string]string // by tracer
}

func (p *planter) newTracer(input string) string {
	digits := fmt.Sprintf("%s%07d", tracerPrefix, 1_234_567+len(p.inputs))
	p.inputs[digits] = input
	return digits
}

// foundIn returns the inputs whose values are in text, in any spelling.
func (p *planter) foundIn(text string) (inputs []string) {
	bare := filler.ReplaceAllString(norm.NFKC.String(text), "")
	for _, digits := range tracer.FindAllString(bare, -1) {
		inputs = append(inputs, p.inputs[digits])
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

// text returns a value of any kind and spelling, in some surroundings.
func (p *planter) text(input string) string {
	digits := p.newTracer(input)
	card, iban := withLuhnDigit(digits), ibanOf(digits)
	value := rapid.SampledFrom([]string{
		card,
		inFours(card, " "),
		inFours(card, "-"),
		inFours(card, "\u00a0"),
		strings.Map(func(digit rune) rune { return digit - '0' + '０' }, card),
		iban,
		inFours(iban, " "),
		strings.ToLower(iban),
		"ghp_" + "xQ7vLm2RkTz9WbNc4HdYs" + digits,
		"-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQ" + digits +
			"\n-----END PRIVATE KEY-----",
		"EMP-" + digits,
	}).Draw(p.t, input)
	around := []string{"%s", "It is %s.", "first\n%s\nlast", `"%s", (more)`, hostile + " %s"}
	return fmt.Sprintf(rapid.SampledFrom(around).Draw(p.t, "surroundings"), value)
}

// name returns a value that has the form of an id or a name.
func (p *planter) name(input string) string {
	digits := p.newTracer(input)
	names := []string{withLuhnDigit(digits), ibanOf(digits), "EMP-" + digits}
	return rapid.SampledFrom(names).Draw(p.t, input)
}

func (p *planter) number(input string) float64 {
	return must(strconv.ParseFloat(withLuhnDigit(p.newTracer(input)), 64))
}

// nested returns an object with values as a key, a number and a string.
func (p *planter) nested(input string) map[string]any {
	return map[string]any{
		p.text(input + ", as a key"): 1,
		"list":                       []any{p.number(input + ", as a number"), p.text(input)},
	}
}

func inFours(text, separator string) string {
	var groups []string
	for group := range slices.Chunk([]byte(text), 4) {
		groups = append(groups, string(group))
	}
	return strings.Join(groups, separator)
}

// withLuhnDigit makes a card's number from 15 digits.
func withLuhnDigit(digits string) string {
	sum := 0
	for i, c := range digits {
		n := int(c-'0') * (2 - i%2)
		sum += n/10 + n%10
	}
	return digits + strconv.Itoa((10-sum%10)%10)
}

// ibanOf makes a German IBAN from 15 digits.
func ibanOf(digits string) string {
	account := "370" + digits
	n, _ := new(big.Int).SetString(account+"131400", 10) // D is 13, and E is 14
	return fmt.Sprintf("DE%02d%s", 98-n.Mod(n, big.NewInt(97)).Int64(), account)
}
