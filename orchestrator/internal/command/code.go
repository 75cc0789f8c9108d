package command

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// These lists catch the mistakes that a pack's author is likely to make. They
// cannot be complete: what a program does with an argument is its own affair.
var (
	// interpreters take code first, and then data for that code.
	interpreters = strings.Fields(`
		sh ash bash dash zsh ksh mksh csh tcsh fish
		python pythonw py pypy perl ruby node nodejs php lua luajit tclsh rscript osascript
		awk gawk mawk nawk jq`)

	// evaluators may take any argument as code, or as a program to run.
	evaluators = strings.Fields(`
		cmd powershell pwsh wsl ssh su runuser watch script parallel
		env sudo doas xargs timeout nice nohup setsid stdbuf time chroot flock busybox
		sed gsed deno bun npx make sqlite psql mysql`)

	// codeOptions are those after which an ordinary program takes code.
	codeOptions = map[string][]string{
		"git":  {"-c", "--config-env"},
		"find": {"-exec", "-execdir", "-ok", "-okdir"},
	}
)

// checkNotCode refuses a placeholder where a known program would run its value.
func checkNotCode(argv []template) error {
	for i, program := range argv {
		for _, argument := range codeArguments(argv, i) {
			if !argument.isLiteral() {
				return fmt.Errorf("%s could run argument %q as code\n"+
					"hint: put the code in a script, and pass the value to that, "+
					`as in [sh, script.sh, "{%s}"]`,
					program.source, argument.source, argument.names[0])
			}
		}
	}
	return nil
}

// codeArguments returns the arguments that argv[i] could run as code, if it names a
// known program.
func codeArguments(argv []template, i int) []template {
	name := programName(argv[i].source)
	rest := argv[i+1:]
	if i == 0 && slices.Contains(evaluators, name) {
		return rest
	}
	if i == 0 && codeOptions[name] != nil {
		return optionValues(rest, codeOptions[name])
	}
	// Further on, an option tells "kubectl exec pod -- sh -c" from "kubectl get node".
	isProgram := i == 0 || len(rest) > 0 && isOption(rest[0].source)
	if isProgram && slices.Contains(interpreters, name) {
		return throughScript(rest)
	}
	return nil
}

// programName reduces /usr/bin/python3.12 and Python.exe to python.
func programName(program string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/")))
	if extension := path.Ext(name); extension == ".bat" || extension == ".cmd" {
		return "cmd" // which Windows starts to run them, and which parses the arguments again
	}
	return strings.TrimRight(strings.TrimSuffix(name, ".exe"), "0123456789.")
}

// throughScript returns an interpreter's arguments up to the first that is
// surely an operand, being neither an option nor what follows one. By then the
// code has been named, whichever options take values.
func throughScript(args []template) []template {
	for i, t := range args {
		if !isOption(t.source) && (i == 0 || !isOption(args[i-1].source)) {
			return args[:i+1]
		}
	}
	return args
}

// optionValues returns the arguments that follow any of the options.
func optionValues(args []template, options []string) []template {
	var values []template
	for i := 1; i < len(args); i++ {
		if slices.Contains(options, args[i-1].source) {
			values = append(values, args[i])
		}
	}
	return values
}
