package orchestrator_test

import (
	"io/fs"
	"os"
	"path"
	"testing"

	"example.com/interlock/internal/document"
	"example.com/interlock/orchestrator"
	"example.com/interlock/packs"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// FuzzScenario checks that any text in place of a shipped pack's scenario is
// either loaded or refused.
func FuzzScenario(f *testing.F) {
	files, _ := fs.Glob(packs.FS, "*/scenario.yaml")
	infos := map[string]*pb.Pack{}
	for _, file := range files {
		name := path.Dir(file)
		pack, err := policy.Compile(name, os.DirFS("../packs/"+name))
		if err != nil {
			f.Fatal(err)
		}
		text, _ := fs.ReadFile(packs.FS, file)
		infos[name] = pack.Info()
		f.Add(name, string(text))
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		if infos[name] == nil {
			return
		}
		folder := document.Memory(map[string]string{"scenario.yaml": text})
		scenario, err := orchestrator.LoadScenario(name, folder, infos[name])
		if err == nil && scenario == nil {
			t.Error("got neither a scenario nor an error")
		}
	})
}
