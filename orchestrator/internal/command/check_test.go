package command

import (
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	for want, commands := range map[string][]string{
		"": {
			"git log --grep={x} @{{u}}..HEAD -- services/{x}",
			"git -c color.ui=never log -n 20 {x}",
			"git show @{{{x}}}",
			"sh script.sh {x}",
			"sh -c code sh {x}",
			"python3 tool.py --service {x}",
			"sh -c fixed",
			"kubectl get node {x}",
			"journalctl -u ssh --grep {x}",
		},
		"names no program":         {""},
		"choose the program":       {"{x}", "bin/{x} a"},
		"not among the parameters": {"git log {y}", "git log @{u}"},
		"stray":                    {"a {x", "a x}", "a {}"},
		"complete an option": {
			"a -{x}", "a --{x}", "a --no-{x}", "a --{x}=1", "a -v{x}", "a +{x}", "a @{x}",
		},
		"as code": {
			"sh -c {x}",
			"/bin/bash -euo pipefail -c echo{x}",
			"sh -c -- {x}",
			"sh {x}",
			"python3.12 -c {x}",
			"perl -e a -e {x}",
			"node --eval={x}",
			"awk /{x}/ file",
			"sed s/a/{x}/ file",
			"env A=1 sh -c {x}",
			"timeout 5 {x}",
			"ssh host grep {x}",
			"kubectl exec pod -- sh -c {x}",
			`C:\Windows\CMD.EXE /c echo {x}`,
			"deploy.bat {x}",
			"pwsh -Command echo {x}",
			"git -c core.pager={x} log",
			"find . -exec {x} ;",
		},
	} {
		for _, command := range commands {
			t.Run(command, func(t *testing.T) {
				err := Command{Argv: strings.Fields(command)}.Check([]string{"x"})
				if want == "" {
					must(t, err)
				} else {
					wantError(t, err, want)
				}
			})
		}
	}
	wantError(t, Command{Argv: []string{"git"}, MaxBytes: -1}.Check(nil), "negative")
}
