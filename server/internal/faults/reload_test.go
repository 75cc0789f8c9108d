//go:build linux

package faults_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

// Revision n allows only the argument n, and its rule is called rn, so every
// refusal says which revision made it.
const numbered = `{format: 1, name: numbered, description: "%[1]d", actions: {SAY: {
  parameters: {properties: {n: {type: number}}}, rules: [{id: r%[1]d, require: "args.n == %[1]d"}]}}}`

func TestReloadingUnderLoadFailsNoCallAndMixesNoRevisions(t *testing.T) {
	const reloads = 100
	dir := t.TempDir()
	l := onSQLite(t)
	write := func(n int) {
		pack := fmt.Appendf(nil, numbered, n)
		ok(t, os.WriteFile(filepath.Join(dir, "policy.yaml"), pack, 0o600))
	}
	write(0)
	r := servePacks(t, l, dir)

	var stopping atomic.Bool
	var revisionsUsed sync.Map
	var decisions atomic.Int64
	oneRun := func() error {
		run, err := r.StartRun(t.Context(), &pb.StartRunRequest{Pack: "numbered"})
		if err != nil {
			return err
		}
		revision := run.Pack.Description
		for range 5 {
			resp, err := r.Authorize(t.Context(), propose(run.RunId, "SAY"))
			if err != nil {
				return err
			}
			if resp.Reasons[0].Rule != "r"+revision {
				t.Errorf("a run on revision %s was judged by %v", revision, resp.Reasons)
			}
			decisions.Add(1)
		}
		revisionsUsed.Store(revision, true)
		return nil
	}
	var agents sync.WaitGroup
	for range 8 {
		agents.Go(func() {
			for !stopping.Load() && !t.Failed() {
				if err := oneRun(); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	t.Cleanup(agents.Wait)
	for n := 1; n <= reloads; n++ {
		write(n)
		ok(t, syscall.Kill(r.pid, syscall.SIGHUP))
		await(t, "a run on the new revision", func() bool {
			_, used := revisionsUsed.Load(fmt.Sprint(n))
			return used
		})
	}
	stopping.Store(true)
	agents.Wait()
	audit(t, l, nil)
	t.Logf("%d reloads, %d decisions", reloads, decisions.Load())
}
