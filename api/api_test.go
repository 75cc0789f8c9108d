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

// checkRecord fails for each recorded line that is gone, and each new one that is not recorded.
func checkRecord(t *testing.T, file string, lines []string) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	endsLine := func(r rune) bool { return r == '\n' || r == '\r' }
	recorded := strings.FieldsFunc(string(text), endsLine)
	for _, line := range recorded {
		if !slices.Contains(lines, line) {
			t.Errorf("a released name is gone or has changed: %s", line)
		}
	}
	for _, line := range lines {
		if slices.Contains(recorded, line) {
			continue
		}
		recorded = append(recorded, line)
		if !*add {
			t.Errorf("this is new; if it is to be kept for good, run go test ./api -add: %s", line)
		}
	}
	if *add {
		slices.Sort(recorded)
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

// compileModule returns the module's packages, and the file that holds the types of each
// package that they need.
func compileModule(t *testing.T) (packages []string, exportFiles map[string]string) {
	const format = "{{.ImportPath}}\t{{.Export}}\t{{.DepOnly}}\t{{.Dir}}"
	listing := output(t, "go", "list", "-export", "-deps", "-f", format, "../...")
	exportFiles = map[string]string{}
	for line := range strings.Lines(listing) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		path, exportFile, depOnly := fields[0], fields[1], fields[2]
		exportFiles[path] = exportFile
		if depOnly == "false" && exportFile != "" {
			packages = append(packages, path)
			dir := fields[3]
			_, _ = os.ReadDir(dir) // go test reuses a pass until something that it opened changes
		}
	}
	return packages, exportFiles
}

const modulePrefix = "example.com/interlock/"

func TestExportedGo(t *testing.T) {
	packages, exportFiles := compileModule(t)
	files := token.NewFileSet()
	compiled := importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exportFiles[path])
	})
	var lines []string
	for _, path := range packages {
		if strings.Contains(path, "/internal/") || strings.Contains(path, "/cmd/") {
			continue
		}
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			for object, line := range declarations(pkg.Scope().Lookup(name)) {
				if strings.Contains(line, "/internal/") {
					t.Errorf("users cannot name a type in: %s", line)
				}
				generated := strings.HasSuffix(files.Position(object.Pos()).Filename, ".pb.go")
				if object.Exported() && !generated {
					lines = append(lines, strings.ReplaceAll(path+": "+line, modulePrefix, ""))
				}
			}
		}
	}
	checkRecord(t, "go.txt", lines)
}

// declarations describes an object and its members.
func declarations(object types.Object) map[types.Object]string {
	if !object.Exported() {
		return nil
	}
	if typeName, ok := object.(*types.TypeName); ok {
		return typeDeclarations(typeName)
	}
	line := object.Name() + " " + typeString(object.Type(), object.Pkg())
	// Only a string's value is recorded: a limit may rise, and a code may not change.
	if constant, ok := object.(*types.Const); ok {
		if value := constant.Val().ExactString(); value[0] == '"' {
			line = fmt.Sprintf("const %s = %s", line, value)
		}
	}
	return map[types.Object]string{object: line}
}

// typeDeclarations describes a type, its fields and its methods. An interface is one line,
// since a new method would break whoever implements it.
func typeDeclarations(object *types.TypeName) map[types.Object]string {
	lines := map[types.Object]string{}
	addMember := func(m types.Object) {
		if m.Exported() {
			lines[m] = object.Name() + "." + m.Name() + " " + typeString(m.Type(), object.Pkg())
		}
	}
	underlying := object.Type().Underlying()
	if s, ok := underlying.(*types.Struct); ok {
		lines[object] = "type " + object.Name() + " struct"
		for field := range s.Fields() {
			addMember(field)
		}
	} else {
		lines[object] = "type " + object.Name() + " " + typeString(underlying, object.Pkg())
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		addMember(method.Obj())
	}
	return lines
}

var parameterName = regexp.MustCompile(`(\(|, )[a-z_]\w* `)

// typeString writes a type without the names of its parameters, which may change.
func typeString(t types.Type, pkg *types.Package) string {
	return parameterName.ReplaceAllString(types.TypeString(t, types.RelativeTo(pkg)), "$1")
}

func TestCommandsAndFlags(t *testing.T) {
	compileModule(t) // so that a change to the source runs this test again
	bin := t.TempDir()
	output(t, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", bin, "../cmd/...")
	var lines []string
	for _, program := range []string{"interlock", "interlock-eval", "interlock-orchestrator"} {
		lines = append(lines, commandLines(t, bin, program)...)
	}
	checkRecord(t, "commands.txt", lines)
}

var flagInHelp = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`)

// commandLines lists a command, its flags and all its subcommands, as their help shows them.
func commandLines(t *testing.T, bin, command string) []string {
	words := strings.Fields(command + " --help")
	help := output(t, filepath.Join(bin, words[0]), words[1:]...)
	lines := []string{command}

	flags := help[strings.Index(help, "\nFlags:"):]
	for _, match := range flagInHelp.FindAllStringSubmatch(flags, -1) {
		if name := match[1]; name != "--help" {
			lines = append(lines, command+" "+name)
		}
	}

	_, subcommands, _ := strings.Cut(help, "Available Commands:\n")
	subcommands, _, _ = strings.Cut(subcommands, "\n\n")
	for line := range strings.Lines(subcommands) {
		if name := strings.Fields(line)[0]; name != "help" && name != "completion" {
			lines = append(lines, commandLines(t, bin, command+" "+name)...)
		}
	}
	return lines
}
