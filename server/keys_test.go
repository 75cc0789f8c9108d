package server

import (
	"crypto/ed25519"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/zap"
	logged "go.uber.org/zap/zaptest/observer"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/auth"
	"example.com/interlock/server/internal/ledger/ledgertest"
	"example.com/interlock/server/internal/ledger/stored"
	"example.com/interlock/server/internal/pgtest"
	"example.com/interlock/server/internal/runstore"
)

// serveVault serves a pack whose one action is allowed only with the run's secret.
func serveVault(t *testing.T, l Ledger, log *zap.Logger) *fixture {
	const text = `{format: 1, name: vault,
		sources: {VAULT: {trust: trusted, fields: {pin: secret}}},
		actions: {unlock: {secrets: [pin], parameters: {properties: {pin: {type: string}}},
			rules: [{id: known, argument: pin, from: [VAULT.pin]}]}}}`
	pack := must(policy.CompileFiles(map[string]string{"policy.yaml": text}))
	useStore := func(cfg *Config) { cfg.Store = l.Store }
	return serve(t, setup{dir: l.DataDir, packs: []*policy.Pack{pack}, log: log, tune: useStore})
}

// onEachStore runs a test with a new folder, and a ledger that other folders can share.
func onEachStore(t *testing.T, test func(*testing.T, Ledger)) {
	t.Run("sqlite", func(t *testing.T) { test(t, sharedLedger(t)) })
	t.Run("postgres", func(t *testing.T) {
		test(t, Ledger{DataDir: t.TempDir(), Store: pgtest.New(t).Schema()})
	})
}

func sharedLedger(t *testing.T) Ledger {
	dir := t.TempDir()
	return Ledger{DataDir: dir, Store: datadir.Dir(dir).Ledger()}
}

// replicaOf returns the same ledger, with a new folder that has a copy of the keys.
func replicaOf(t *testing.T, l Ledger) Ledger {
	replica := Ledger{DataDir: t.TempDir(), Store: l.Store}
	copyKeys(t, l, replica)
	return replica
}

func copyKeys(t *testing.T, from, to Ledger) {
	for _, name := range []string{"signing.pub", "signing.key"} {
		data := must(os.ReadFile(filepath.Join(from.DataDir, name)))
		ok(t, os.WriteFile(filepath.Join(to.DataDir, name), data, 0o600))
	}
}

func rotate(t *testing.T, l Ledger) (id string) {
	t.Helper()
	id, _, err := l.RotateKey(t.Context())
	ok(t, err)
	return id
}

// reloadKeys does now what the server does each second, and returns its current key's id.
func (f *fixture) reloadKeys() string {
	f.server.service.keys.reload(f.agent)
	return f.server.service.keys.held().Current().ID
}

func (f *fixture) ledgerKey() string {
	return datadir.KeyID(must(f.server.service.keys.record.SigningKey(f.agent)))
}

func vaultRequest(requestID string) *pb.StartRunRequest {
	item := object(map[string]any{"id": "V", "source": "VAULT", "trusted": true, "pin": secret})
	incident := &pb.Incident{Events: []*structpb.Struct{item}}
	return &pb.StartRunRequest{Pack: "vault", Incident: incident, RequestId: requestID}
}

func (f *fixture) startVault(requestID string) (runID string) {
	return must(f.StartRun(f.agent, vaultRequest(requestID))).RunId
}

func unlockWith(runID, pin string) *pb.AuthorizeRequest {
	req := propose(runID, "unlock")
	req.GetProposal().Arguments = object(map[string]any{"pin": pin})
	return req
}

// stillKnows checks that a run compares its secret, and that its start is answered again.
func (f *fixture) stillKnows(runID, requestID string) {
	f.t.Helper()
	retried, err := f.StartRun(f.agent, vaultRequest(requestID))
	ok(f.t, err)
	equal(f.t, "the run of the retry", retried.RunId, runID)
	other := &pb.StartRunRequest{Pack: "vault", RequestId: requestID}
	refused(f.t, errOf(f.StartRun(f.agent, other)), codes.AlreadyExists, pb.CodeRequestIDReused)
	f.decides(unlockWith(runID, secret), allow)
	f.decides(unlockWith(runID, secret+"2"), deny, pb.CodeOriginNotAllowed)
}

func (f *fixture) exportOf(runID string) []*pb.ExportTraceResponse {
	return must(drain(f.ExportTrace(f.operator, &pb.ExportTraceRequest{RunId: runID})))
}

func TestRunsAndAnswersOutliveRotations(t *testing.T) {
	onEachStore(t, func(t *testing.T, l Ledger) {
		f := serveVault(t, l, nil)
		runs := map[string]string{} // by the id of their key, which is their request id too
		for range 3 {
			id := f.reloadKeys()
			runs[id] = f.startVault(id)
			rotate(t, l)
		}
		equal(t, "keys used", len(runs), 3)
		f.reloadKeys()
		for _, server := range []*fixture{f, serveVault(t, l, nil)} {
			for id, run := range runs {
				server.stillKnows(run, id)
				if first := server.exportOf(run)[0].Entry.Payload; !strings.Contains(first, id) {
					t.Errorf("the run does not name key %s: %s", id, first)
				}
			}
		}
		f.storesNo(secret)
	})
}

func TestWhatNamesNoKeyHasTheOldest(t *testing.T) {
	l := sharedLedger(t)
	f := serveVault(t, l, nil)
	s := f.server.service
	unnamed := runstore.NewRun(must(s.packs.named("vault", s.callers.Root())))
	unnamed.State().As(policy.Caller{Name: "operator", Key: s.keys.held().Current().Secrets})
	now := unnamed.Clamp(s.now())
	run := must(unnamed.State().Start(vaultRequest(""), now)).RunId
	ok(t, s.commit(auth.WithCaller(f.agent, s.callers.Root()), unnamed, now, nil))

	answered := f.startVault("bare")
	bare := 0
	ok(t, ledgertest.Tamper(l.Store, func(c *stored.Call) {
		if c.Answer != nil {
			c.Answer.Digest = c.Answer.Digest[8:]
			bare++
		}
	}))
	equal(t, "answers made bare", bare, 1)

	rotate(t, l)
	equal(t, "key", rotate(t, l), f.reloadKeys())
	f.stillKnows(answered, "bare")
	f.agent = f.operator
	f.decides(unlockWith(run, secret), allow)
}

func TestAnExportIsSignedWithTheCurrentKey(t *testing.T) {
	l := sharedLedger(t)
	f := serveVault(t, l, nil)
	run := f.startVault("")
	before := f.exportOf(run)[0]
	rotate(t, l)
	f.reloadKeys()
	after := f.exportOf(run)[0]
	equal(t, "entry", after.Entry, before.Entry)

	public := must(datadir.PublicKeys(datadir.Dir(l.DataDir).PublicKeyFile()))
	signed := []byte("interlock head 1:" + after.Entry.Hash)
	equal(t, "the new key signed", ed25519.Verify(public[0], signed, after.Signature), true)
	equal(t, "the old key signed", ed25519.Verify(public[1], signed, before.Signature), true)
}

func TestAReplicaWithStaleKeysFailsClosedUntilTheyAreCopied(t *testing.T) {
	onEachStore(t, func(t *testing.T, l Ledger) {
		f := serveVault(t, l, nil)
		replica := replicaOf(t, l)
		stale := serveVault(t, replica, nil)
		id := rotate(t, l)
		f.reloadKeys()
		run := f.startVault("new")

		entries := f.entries()
		for _, err := range []error{
			errOf(stale.StartRun(stale.agent, vaultRequest("new"))),
			errOf(stale.Authorize(stale.agent, unlockWith(run, secret))),
			errOf(stale.FinishRun(stale.agent, &pb.FinishRunRequest{RunId: run, Note: secret})),
		} {
			refused(t, err, codes.Unavailable, pb.CodeLedgerUnavailable)
			if !strings.Contains(err.Error(), id) || !strings.Contains(err.Error(), "copy signing.pub") {
				t.Errorf("it does not say what to do: %v", err)
			}
		}
		equal(t, "entries", f.entries(), entries)
		_, err := stale.ListApprovals(stale.operator, &pb.ListApprovalsRequest{RunId: run})
		ok(t, err)
		f.stillKnows(stale.startVault("old"), "old")

		_, err = New(t.Context(), Config{DataDir: replica.DataDir, Store: replica.Store})
		if err == nil || !strings.Contains(err.Error(), "another signing key") {
			t.Errorf("a server without the ledger's key: %v", err)
		}
		copyKeys(t, l, replica)
		stale.stillKnows(run, "new")
	})
}

func TestKeysThatDoNotLoadLeaveTheLastGoodOnes(t *testing.T) {
	for name, damage := range map[string]func(l, earlier Ledger){
		"half copied": func(l, _ Ledger) {
			ok(t, os.Truncate(filepath.Join(l.DataDir, "signing.key"), 200))
		},
		"earlier files": func(l, earlier Ledger) { copyKeys(t, earlier, l) },
	} {
		l := sharedLedger(t)
		core, logs := logged.New(zap.ErrorLevel)
		f := serveVault(t, l, zap.New(core))
		earlier := replicaOf(t, l)
		rotate(t, l)
		id := f.reloadKeys()
		run := f.startVault("r")

		f.server.service.keys.reloading <- struct{}{} // so that no reload sees the damage half done
		damage(l, earlier)
		<-f.server.service.keys.reloading
		for range 3 {
			equal(t, name+": key", f.reloadKeys(), id)
		}
		f.stillKnows(run, "r")
		equal(t, name+": errors logged", logs.Len(), 1)
	}
}

func TestALedgerThatIsBehindItsFolderIsMoved(t *testing.T) {
	l := sharedLedger(t)
	f := serveVault(t, l, nil)
	run := f.startVault("r")
	first := f.server.service.keys.held().Current()
	rotateFiles := func() string {
		return must(datadir.Dir(l.DataDir).RotateKey(func(*datadir.Keys) error { return nil })).Current().ID
	}

	id := rotateFiles()
	equal(t, "a running server's key", f.reloadKeys(), id)
	equal(t, "its ledger's key", f.ledgerKey(), id)

	goBack := func([]byte) ([]byte, error) { return first.Public, nil }
	ok(t, f.server.service.keys.record.ChangeSigningKey(f.agent, goBack))
	f.reloadKeys()
	equal(t, "the key of a ledger that lost the rotation", f.ledgerKey(), id)

	f.stop()
	id = rotateFiles()
	f = serveVault(t, l, nil)
	equal(t, "the ledger's key after a start", f.ledgerKey(), id)
	f.stillKnows(run, "r")
}

func TestOfRotationsInSeveralFoldersOneWins(t *testing.T) {
	onEachStore(t, func(t *testing.T, l Ledger) {
		f := serveVault(t, l, nil)
		first := f.reloadKeys()
		folders := []Ledger{l, replicaOf(t, l), replicaOf(t, l), replicaOf(t, l)}
		errs := race(t, len(folders), func(i int) (refusal, _ error) {
			_, _, refusal = folders[i].RotateKey(t.Context())
			return refusal, nil
		})
		winners := 0
		for i, err := range errs {
			id := must(datadir.Dir(folders[i].DataDir).Keys()).Current().ID
			if err == nil {
				winners++
				equal(t, "the ledger's key", f.ledgerKey(), id)
				continue
			}
			equal(t, "the key of a folder that was refused", id, first)
			equal(t, err.Error(), strings.Contains(err.Error(), "another signing key"), true)
		}
		equal(t, "winners", winners, 1)
	})
}

func TestAfterARekeyWhatTheLostKeyMadeNoLongerMatches(t *testing.T) {
	l := sharedLedger(t)
	f := serveVault(t, l, nil)
	run := f.startVault("r")
	f.stop()
	l.DataDir = t.TempDir()
	equal(t, "open runs", must(l.Rekey(t.Context())), 1)

	f = serveVault(t, l, nil)
	refused(t, errOf(f.StartRun(f.agent, vaultRequest("r"))), codes.AlreadyExists, pb.CodeRequestIDReused)
	f.decides(unlockWith(run, secret), deny, pb.CodeOriginNotAllowed)

	// A secret that comes now matches, after a rotation too.
	f.addEvidence(run, object(map[string]any{"id": "W", "source": "VAULT", "trusted": true, "pin": "later"}))
	equal(t, "key", rotate(t, l), f.reloadKeys())
	f.decides(unlockWith(run, "later"), allow)
}

func TestARotationEndsConsoleSessions(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	before := f.asOperator()
	equal(t, "signed in", before.signedIn(), true)
	rotate(t, Ledger{DataDir: f.dir})
	f.reloadKeys()
	equal(t, "still signed in", before.signedIn(), false)
	equal(t, "signed in again", f.asOperator().signedIn(), true)
}
