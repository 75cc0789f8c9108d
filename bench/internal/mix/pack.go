package mix

import (
	"fmt"
	"io/fs"
	"strings"

	"example.com/interlock/packs"
	"example.com/interlock/policy"
)

// PackName is the name of every Pack. A served pack hides the shipped one.
const PackName = "mars"

// A Pack is the text of a policy.
type Pack string

// Mars returns the shipped policy, except that sealing a bulkhead needs no
// approval and has no limit. The peers have neither.
func Mars() (Pack, error) {
	text, err := fs.ReadFile(packs.FS, "mars/policy.yaml")
	if err != nil {
		return "", err
	}
	const action = "  SEAL_BULKHEAD:\n    description: Close the module's bulkhead.\n"
	return Pack(text).edit(
		action+"    needs: [runbook, approval]\n    max_per_run: 1\n",
		action+"    needs: [runbook]\n")
}

// WithoutTurnLimit returns a pack whose runs can go on for ever.
func (p Pack) WithoutTurnLimit() (Pack, error) { return p.edit("\n  turns: 4\n", "\n") }

// Compile compiles the pack as a server would.
func (p Pack) Compile() (*policy.Pack, error) {
	return policy.CompileFiles(map[string]string{"policy.yaml": string(p)})
}

func (p Pack) edit(from, to string) (Pack, error) {
	if n := strings.Count(string(p), from); n != 1 {
		return "", fmt.Errorf("the mars policy holds %q %d times, not once\n"+
			"hint: make the edits in bench/internal/mix fit the policy", from, n)
	}
	return Pack(strings.Replace(string(p), from, to, 1)), nil
}
