// Package api_test holds a release to the names that earlier ones gave out. The
// files beside it are that record; CI holds the protobuf API to proto.binpb.
package api_test

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var add = flag.Bool("add", false, "record the names that are new")

// hold fails for each recorded line that is gone, and each new one that is not recorded.
func hold(t *testing.T, file string, lines []string) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range recorded {
		if !slices.Contains(lines, line) {
			t.Errorf("a released name is gone or has changed: %s", line)
		}
	}
	for _, line := range lines {
		if slices.Contains(recorded, line) {
			continue
		}
		if recorded = append(recorded, line); !*add {
			t.Errorf("this is new; if it is to be kept for good, run go test ./api -add: %s", line)
		}
	}
	if slices.Sort(recorded); *add {
		if err := os.WriteFile(file, []byte(strings.Join(recorded, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func output(t *testing.T, program string, args ...string) string {
	cmd := exec.Command(program, args...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v", program, args, err)
	}
	return string(out)
}

// own compiles the module, and returns its packages and where each one's types are.
func own(t *testing.T) (packages []string, exports map[string]string) {
	exports = map[string]string{}
	for line := range strings.Lines(output(t, "go", "list", "-export", "-deps", "-f", "{{.ImportPath}}\t{{.Export}}\t{{.DepOnly}}\t{{.Dir}}", "../...")) {
		f := strings.Split(strings.TrimSpace(line), "\t")
		if exports[f[0]] = f[1]; f[2] == "false" && f[1] != "" {
			packages = append(packages, f[0])
			_, _ = os.ReadDir(f[3]) // go test reuses a pass until something that it opened changes
		}
	}
	return packages, exports
}

func TestExportedGo(t *testing.T) {
	packages, exports := own(t)
	files := token.NewFileSet()
	from := importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var lines []string
	for _, path := range packages {
		if strings.Contains(path, "/internal/") || strings.Contains(path, "/cmd/") {
			continue
		}
		pkg, err := from.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			for object, line := range declarations(pkg.Scope().Lookup(name)) {
				if strings.Contains(line, "/internal/") {
					t.Errorf("users cannot name a type in: %s", line)
				}
				if object.Exported() && !strings.HasSuffix(files.Position(object.Pos()).Filename, ".pb.go") {
					lines = append(lines, strings.ReplaceAll(path+": "+line, "example.com/interlock/", ""))
				}
			}
		}
	}
	hold(t, "go.txt", lines)
}

// declarations describes an object and its members. An interface is one line, since a
// new method would break whoever implements it.
func declarations(object types.Object) map[types.Object]string {
	if !object.Exported() {
		return nil
	}
	show := func(t types.Type) string {
		return parameterName.ReplaceAllString(types.TypeString(t, types.RelativeTo(object.Pkg())), "$1")
	}
	switch object := object.(type) {
	case *types.Const:
		if text := object.Val().ExactString(); text[0] == '"' { // a limit may rise, and a code may not change
			return map[types.Object]string{object: fmt.Sprintf("const %s %s = %s", object.Name(), show(object.Type()), text)}
		}
	case *types.TypeName:
		lines := map[types.Object]string{object: "type " + object.Name() + " " + show(object.Type().Underlying())}
		member := func(m types.Object) {
			if m.Exported() {
				lines[m] = object.Name() + "." + m.Name() + " " + show(m.Type())
			}
		}
		if s, ok := object.Type().Underlying().(*types.Struct); ok {
			lines[object] = "type " + object.Name() + " struct"
			for field := range s.Fields() {
				member(field)
			}
		}
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			member(method.Obj())
		}
		return lines
	}
	return map[types.Object]string{object: object.Name() + " " + show(object.Type())}
}

var parameterName = regexp.MustCompile(`(\(|, )[a-z_]\w* `)

func TestCommandsAndFlags(t *testing.T) {
	own(t)
	bin := t.TempDir()
	output(t, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", bin, "../cmd/...")
	var lines []string
	var visit func(words ...string)
	visit = func(words ...string) {
		help, name := output(t, filepath.Join(bin, words[0]), append(words[1:len(words):len(words)], "--help")...), strings.Join(words, " ")
		lines = append(lines, name)
		for _, flag := range regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`).FindAllStringSubmatch(help[strings.Index(help, "\nFlags:"):], -1) {
			if flag[1] != "--help" {
				lines = append(lines, name+" "+flag[1])
			}
		}
		_, commands, _ := strings.Cut(help, "Available Commands:\n")
		commands, _, _ = strings.Cut(commands, "\n\n")
		for line := range strings.Lines(commands) {
			if word := strings.Fields(line)[0]; word != "help" && word != "completion" {
				visit(append(slices.Clip(words), word)...)
			}
		}
	}
	for _, program := range []string{"interlock", "interlock-eval", "interlock-orchestrator"} {
		visit(program)
	}
	hold(t, "commands.txt", lines)
}
