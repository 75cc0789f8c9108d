package server

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/interlock/policy"
)

// TestAuthZENTodoScenario asks each question of the scenario for each of its users.
func TestAuthZENTodoScenario(t *testing.T) {
	pack := must(policy.Compile("todo", os.DirFS("../examples/authzen/todo")))
	f := serve(t, setup{packs: []*policy.Pack{pack}}).withHTTP(HTTPConfig{AuthZENPack: "todo"})
	for letter, email := range map[string]string{
		"A": "rick@the-citadel.com", "E": "morty@the-citadel.com", "I": "summer@the-smiths.com",
		"M": "beth@the-smiths.com", "Q": "jerry@the-smiths.com",
	} {
		id := "CiRmZD" + letter + "2MTRkMy1jMzlhLTQ3ODEtYjdiZC04Yjk2ZjVhNTEwMGQSBWxvY2Fs"
		isRick, edits := letter == "A", strings.Contains("AEI", letter)
		var items []string
		var want []bool
		ask := func(action, kind, properties string, allowed bool) {
			const format = `{"action": {"name": %q, "properties": {"method": "PUT"}},
				"resource": {"type": %q, "id": "1", "properties": %s}}`
			items = append(items, fmt.Sprintf(format, action, kind, properties))
			want = append(want, allowed)
		}
		own := `{"ownerID": "` + email + `", "done": false, "size": 1e30}`
		for _, properties := range []string{
			own, `null`, `{}`, `{"ownerID": "ann@example.com"}`, `{"ownerID": null}`, `{"ownerID": 7}`,
		} {
			ask("can_read_user", "user", properties, true)
			ask("can_read_todos", "todo", properties, true)
			ask("can_create_todo", "todo", properties, edits)
			ask("can_update_todo", "todo", properties, isRick || edits && properties == own)
			ask("can_delete_todo", "todo", properties, isRick || edits && properties == own)
		}
		subject := `"subject": {"type": "user", "id": "` + id + `", "properties": {"roles": ["admin"]}}`
		batch := changed(subject, `"context": {"ip": "::1"}`, `"evaluations": [`+strings.Join(items, ",")+`]`)
		var got []bool
		for _, answer := range f.evaluation(evaluationsPath, batch).Evaluations {
			got = append(got, *answer.Decision)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", email, got, want)
		}
	}
}
