package evals_test

import (
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/interlock/evals"
	"example.com/interlock/internal/document"
	"example.com/interlock/packs"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// files are the texts of a pack's folder, by name.
type files = map[string]string

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// shop compiles testdata/shop, after replacing each old text with a new one.
func shop(t testing.TB, oldNew ...string) *policy.Pack {
	t.Helper()
	text, err := os.ReadFile("testdata/shop/policy.yaml")
	ok(t, err)
	edited := strings.NewReplacer(oldNew...).Replace(string(text))
	pack, err := policy.CompileFiles(files{"policy.yaml": edited})
	ok(t, err)
	return pack
}

func shippedNames(t testing.TB) []string {
	t.Helper()
	names, err := fs.Glob(packs.FS, "*")
	ok(t, err)
	return names
}

func shippedFolder(t testing.TB, name string) fs.FS {
	t.Helper()
	folder, err := fs.Sub(packs.FS, name)
	ok(t, err)
	return folder
}

func compileShipped(t testing.TB, name string) *policy.Pack {
	t.Helper()
	pack, err := policy.Compile(name, shippedFolder(t, name))
	ok(t, err)
	return pack
}

// suite has each case on a line of its own, from line 3.
func suite(cases ...string) string {
	return "format: 1\ncases:\n  - " + strings.Join(cases, "\n  - ") + "\n"
}

// oneSuite is a folder with a single suite.
func oneSuite(cases ...string) files { return files{"suites/s.yaml": suite(cases...)} }

func newGate(t testing.TB, pack *policy.Pack, folder files) *evals.Gate {
	t.Helper()
	tests, err := evals.Load("p", document.Memory(folder))
	ok(t, err)
	return &evals.Gate{Pack: pack, Tests: tests}
}

func run(t testing.TB, gate *evals.Gate) *evals.Report {
	t.Helper()
	report, err := gate.Run(t.Context(), start(t, gate.Pack))
	ok(t, err)
	return report
}

func prove(t testing.TB, gate *evals.Gate) *evals.Report {
	t.Helper()
	report := run(t, gate)
	if !report.Passed {
		t.Fatal(printed(report))
	}
	ok(t, gate.Prove(t.Context(), launcher(t), report))
	return report
}

func proposing(action string) *pb.AuthorizeRequest {
	proposal := &pb.Proposal{Action: action}
	return &pb.AuthorizeRequest{Input: &pb.AuthorizeRequest_Proposal{Proposal: proposal}}
}

func printed(result interface{ Print(io.Writer) }) string {
	var out strings.Builder
	result.Print(&out)
	return out.String()
}
