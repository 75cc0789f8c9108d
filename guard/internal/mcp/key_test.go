package mcp_test

import "testing"

func TestKeyedRunOutlastsItsConnection(t *testing.T) {
	s := setup{
		more: `
  page:
    max_per_run: 1
    rules: [{id: senior, require: 'principal.role == "senior"'}]
principal: {id: string, role: string}
`,
		principal: map[string]any{"id": "ada", "role": "senior"},
		key:       "chat-1",
	}
	first := newFixture(t, s)
	equal(t, "the first call", first.call("page", `{}`), "done")
	first.hangUp()

	s.server = first.policyServer
	second := newFixture(t, s)
	contains(t, second.call("page", `{}`), "ERROR", "ACTION_LIMIT")
	second.hangUp()
	equal(t, "the one run", second.record(), "allow executed deny")
}
