package cli

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"
)

func principalOf(t *testing.T, args ...string) (*structpb.Struct, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"ada.yaml":  "\ufeffid: ada\r\nlevel: 2\r\n",
		"list.json": "\n[1]",
		"none.yaml": "",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := new(cobra.Command)
	cmd.SetIn(strings.NewReader(`{"id": "ada", "level": 2}`))
	read := PrincipalFlag(cmd)
	if err := cmd.ParseFlags(args); err != nil {
		t.Fatal(err)
	}
	return read()
}

func TestPrincipalFlag(t *testing.T) {
	ada := map[string]any{"id": "ada", "level": 2.0}
	for value, want := range map[string]map[string]any{
		"007":                        {"id": "007"},
		"ada@example.com":            {"id": "ada@example.com"},
		` {"id": "ada", "level": 2}`: ada,
		"{id:ada}":                   {"id": "ada"}, // a shell took the quotes
		"@ada.yaml":                  ada,
		"@-":                         ada,
	} {
		got, err := principalOf(t, "--principal", value)
		if err != nil || !reflect.DeepEqual(got.AsMap(), want) {
			t.Errorf("%s: got %v, %v; want %v", value, got, err, want)
		}
	}
	if got, err := principalOf(t); got != nil || err != nil {
		t.Errorf("with no flag: got %v, %v", got, err)
	}
}

func TestBadPrincipalFlag(t *testing.T) {
	for value, want := range map[string]string{
		`{"id": "ada"`:    "--principal:1:",
		`'{"id": "ada"}'`: "--principal:1:1: a principal is an object",
		"@list.json":      "list.json:2:1: a principal is an object",
		"@none.yaml":      "none.yaml",
		"@missing.json":   "missing.json",
		"ada.yaml":        "write @ada.yaml",
		"@":               "names nobody",
		" ":               "names nobody",
	} {
		_, err := principalOf(t, "--principal", value)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "\nhint: ") {
			t.Errorf("%s: got %v, want %q and a hint", value, err, want)
		}
	}
}
