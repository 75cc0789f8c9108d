package policy_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAMalformedFieldTypeIsAnErrorAtItsPlace(t *testing.T) {
	for _, owner := range []string{
		"principal: {x: %s}",
		"data: {d: {file: d.json, key: k, fields: {x: %s}}}",
		"sources: {s: {trust: trusted, key: [x], fields: {x: %s}}}",
		"sources: {s: {trust: untrusted, fields: {x: %s}}}",
	} {
		for _, written := range []string{
			"array", `"array?"`, "object", "[array]", "{y: array}", "[]", "[[]]", "[null]", "null", "5",
		} {
			line := fmt.Sprintf(owner, written)
			_, err := compileText("format: 1\nname: t\n" + line + "\nactions: {a: {}}\n")
			if err == nil || !strings.Contains(err.Error(), "policy.yaml:3:") {
				t.Errorf("%s: got %v, want an error in line 3", line, err)
			}
		}
	}
}
