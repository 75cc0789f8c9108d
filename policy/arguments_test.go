package policy_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

const argumentsPolicy = `format: 1
name: arguments
actions:
  find:
    parameters:
      properties:
        filter: {$ref: "#/$defs/filter"}
        names: {items: {type: string}}
        pattern: {format: regex}
        to: {type: [string, "null"], format: e-mail}
      $defs:
        filter:
          oneOf:
            - {type: string}
            - {type: object, properties: {op: {const: and}, of: {$ref: "#/$defs/filter"}}}
            - {type: object, properties: {op: {const: or}, of: {$ref: "#/$defs/filter"}}}
  set: {distinct: true, parameters: {properties: {v: {}}}}
  pay: {needs: [approval], parameters: {properties: {v: {}}}}
`

func callWith(action, argument, value string) string {
	return fmt.Sprintf(`{"action": %q, "arguments": {%q: %s}}`, action, argument, value)
}

func TestCheckingArgumentsTakesLittleMemory(t *testing.T) {
	nested := func(core string) string {
		return strings.Repeat(`{"op": "and", "of": `, 16) + core + strings.Repeat("}", 16)
	}
	s := start(t, must(compileText(argumentsPolicy)))
	for _, c := range []struct {
		argument, value string
		want            pb.Verdict
	}{
		{"filter", nested(`"x"`), pb.Verdict_VERDICT_ALLOW},
		{"filter", nested("7"), pb.Verdict_VERDICT_DENY},
		{"names", "[" + strings.Repeat("true,", 200_000) + "true]", pb.Verdict_VERDICT_DENY},
	} {
		proposal := decode[*pb.Proposal](callWith("find", c.argument, c.value))
		req := &pb.ValidateRequest{Input: &pb.ValidateRequest_Proposal{Proposal: proposal}}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		equal(t, must(s.Validate(req, s.now)).Verdict, c.want)
		runtime.ReadMemStats(&after)
		if spent := after.TotalAlloc - before.TotalAlloc; spent > 8<<20 {
			t.Errorf("%.30s took %d MiB", c.value, spent>>20)
		}
	}
}

func TestArgumentsThatCostTooMuchToCheckAreDenied(t *testing.T) {
	s := start(t, must(compileText(argumentsPolicy)))
	pattern := `"` + strings.Repeat("a", 5000) + `"`
	resp := s.want(callWith("find", "pattern", pattern), "deny ARGUMENTS_INVALID")
	equal(t, resp.Reasons[0].Message,
		"arguments: checking them against the schema takes more than 2000000 steps")
}

func TestAnUnknownFormatWarnsAndDenies(t *testing.T) {
	pack := must(compileText(argumentsPolicy))
	equal(t, pack.Warnings()[0],
		`p/policy.yaml:10:46: warning: action find: unknown format "e-mail", `+
			`so any string or number given for it is denied
hint: the nearest known format is "email"; to keep this one as a note, write x-format`)
	s := start(t, pack)
	resp := s.want(callWith("find", "to", `"nobody"`), "deny ARGUMENTS_INVALID")
	equal(t, resp.Reasons[0].Message,
		`arguments.to: the schema asks for the unknown format "e-mail"`)
	s.want(callWith("find", "to", "null"), "allow")
}

func TestZeroAndNegativeZeroAreTheSameArgument(t *testing.T) {
	for _, shape := range []string{"%s", `[1, {"a": [%s]}]`} {
		zero, negative := fmt.Sprintf(shape, "0"), fmt.Sprintf(shape, "-0.0")
		s := start(t, must(compileText(argumentsPolicy)))
		s.do(callWith("set", "v", zero), "")
		equal(t, s.ask(callWith("set", "v", negative), "").Verdict, pb.Verdict_VERDICT_DENY)
		id := s.approved(callWith("pay", "v", zero))
		s.spend(callWith("pay", "v", negative), id, "allow")
	}
}
