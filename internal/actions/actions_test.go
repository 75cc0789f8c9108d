package actions_test

import (
	"testing"

	"example.com/interlock/internal/actions"
	"example.com/interlock/policy"
)

const text = `
format: 1
name: shop
actions:
  get_key: {description: exact}
  "get_*": {description: short}
  "get_order_*":
    description: long
    parameters: {properties: {order: {type: string}}}
`

func TestNamed(t *testing.T) {
	for _, c := range []struct {
		mode, name, want string
		takesAny         bool
	}{
		{"enforce", "get_key", "exact", false},
		{"enforce", "get_user", "short", true},
		{"enforce", "get_order_total", "long", false},
		{"enforce", "wipe", "none", false},
		{"enforce", "get_*", "none", false},
		{"shadow", "wipe", "", true},
		{"shadow", "get_user", "short", true},
		{"shadow", "two words", "none", false},
	} {
		pack, err := policy.CompileFiles(map[string]string{"policy.yaml": text + "mode: " + c.mode})
		if err != nil {
			t.Fatal(err)
		}
		got, takesAny := "none", false
		if a := actions.Named(pack.Info(), c.name); a != nil && a.Name == c.name {
			got, takesAny = a.Description, actions.TakesAnyArguments(pack.Info(), a)
		}
		if got != c.want || takesAny != c.takesAny {
			t.Errorf("%+v: got %q, %t", c, got, takesAny)
		}
	}
}
