package datadir

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func anyKeys(*Keys) error { return nil }

// rotated returns a folder whose key was rotated so many times, and its keys.
func rotated(t *testing.T, times int) (Dir, *Keys) {
	t.Helper()
	d := Dir(t.TempDir())
	_, keys, err := d.Prepare()
	if err != nil {
		t.Fatal(err)
	}
	for range times {
		keys = must(d.RotateKey(anyKeys))
	}
	return d, keys
}

func text(path string) string { return string(must(os.ReadFile(path))) }

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestWhatIsDerivedNeverChanges(t *testing.T) {
	keys := deriveKeys(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), nil)
	got := []string{
		keys.Current().ID,
		hex.EncodeToString(keys.Current().Secrets),
		hex.EncodeToString(keys.Current().Requests),
		hex.EncodeToString(keys.Sessions),
	}
	want := []string{
		"139e3940e64b5491",
		"c7cb301a39577d8bea49285352926f6433e9a83c0f64f1ac6bdd03a11964a884",
		"15f974bd9251d9d0ade5f5def3d9bd57097458a11a96c42eae3623409dbef002",
		"97299b4888ff875485531c5173c1f9984fe9d3d7bb83d44f6e40ccb195602b0a",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestARetiredKeyKeepsWhatWasDerivedAndCannotSign(t *testing.T) {
	d, first := rotated(t, 0)
	privateLine := strings.Split(text(d.privateKeyFile()), "\n")[1]
	second := must(d.RotateKey(anyKeys))
	third := must(d.RotateKey(anyKeys))

	keys := must(d.Keys())
	public := must(PublicKeys(d.PublicKeyFile()))
	for i, want := range []*Keys{third, second, first} {
		if !bytes.Equal(encodeRetired(keys.All[i]), encodeRetired(want.Current())) {
			t.Errorf("key %d of signing.key is not as it was", i)
		}
		if !public[i].Equal(want.Signing.Public()) {
			t.Errorf("key %d of signing.pub is another", i)
		}
	}
	for _, block := range must(readPEM(d.privateKeyFile(), "private")).blocks {
		if bytes.Contains(block.Bytes, first.Signing.Seed()) {
			t.Error("a block has the retired private key")
		}
	}
	if strings.Contains(text(d.privateKeyFile()), privateLine) {
		t.Error("the file has the retired private key")
	}
}

func TestRacingRotationsLoseNoKey(t *testing.T) {
	d, first := rotated(t, 0)
	var made [8]*Keys
	var racers sync.WaitGroup
	for i := range made {
		racers.Go(func() { made[i], _ = d.RotateKey(anyKeys) })
		racers.Go(func() {
			if _, err := d.Keys(); err != nil && runtime.GOOS != "windows" {
				t.Errorf("a reader saw a rotation half done: %v", err)
			}
		})
	}
	racers.Wait()
	keys := must(d.Keys())
	for i, m := range append(made[:], first) {
		if m == nil && runtime.GOOS == "windows" {
			continue // it does not wait for the lock
		}
		if m == nil || keys.Find(m.Current().ID) == nil {
			t.Errorf("rotation %d failed, or its key is gone", i)
		}
	}
	if got := len(must(PublicKeys(d.PublicKeyFile()))); got != len(keys.All) {
		t.Errorf("%d public keys for %d keys", got, len(keys.All))
	}
}

func TestARefusedRotationChangesNothing(t *testing.T) {
	d, _ := rotated(t, 0)
	before := text(d.privateKeyFile()) + text(d.PublicKeyFile())
	refusal := errors.New("no")
	_, err := d.RotateKey(func(*Keys) error { return refusal })
	if !errors.Is(err, refusal) || text(d.privateKeyFile())+text(d.PublicKeyFile()) != before {
		t.Errorf("got %v, or the files changed", err)
	}
}

func TestARotationThatStoppedAfterThePublicKeysIsHarmless(t *testing.T) {
	d, first := rotated(t, 0)
	private := text(d.privateKeyFile())
	must(d.RotateKey(anyKeys))
	write(t, d.privateKeyFile(), private)

	if _, keys, err := d.Prepare(); err != nil || !keys.Equal(first) {
		t.Fatalf("the folder lost its key (%v)", err)
	}
	again := must(d.RotateKey(anyKeys))
	newest := must(PublicKeys(d.PublicKeyFile()))[0]
	if again.Oldest().ID != first.Current().ID || KeyID(newest) != again.Current().ID {
		t.Error("the next rotation has other keys")
	}
}

func TestAPublicKeyThatWasTakenOutStaysOut(t *testing.T) {
	d, keys := rotated(t, 1)
	kept, _, _ := strings.Cut(text(d.PublicKeyFile()), "# key "+keys.Oldest().ID)
	write(t, d.PublicKeyFile(), kept)
	if _, got, err := d.Prepare(); err != nil || !got.Equal(keys) {
		t.Fatalf("the folder has other keys (%v)", err)
	}
	must(d.RotateKey(anyKeys))
	if public := text(d.PublicKeyFile()); strings.Contains(public, keys.Oldest().ID) {
		t.Errorf("the key is back: %s", public)
	}
}

func TestARotationKeepsTheModeOfEachFile(t *testing.T) {
	d, _ := rotated(t, 0)
	if err := os.Chmod(d.PublicKeyFile(), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{d.PublicKeyFile(), d.privateKeyFile()} {
		before := must(os.Stat(path)).Mode()
		must(d.RotateKey(anyKeys))
		if after := must(os.Stat(path)).Mode(); after != before {
			t.Errorf("%s went from %v to %v", path, before, after)
		}
	}
}

func TestKeyFilesLoadAsPeopleSaveThem(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"CRLF":         func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"a BOM":        func(s string) string { return "\ufeff" + s },
		"blank lines":  func(s string) string { return strings.ReplaceAll(s, "\n", "\n\n") },
		"indented":     func(s string) string { return strings.ReplaceAll(s, "\n", " \n  ") },
		"no last line": strings.TrimSpace,
		"with a note":  func(s string) string { return "From the vault\n" + s + "Ask Ann\n" },
	} {
		for rotations := range 3 {
			d, want := rotated(t, rotations)
			write(t, d.privateKeyFile(), save(text(d.privateKeyFile())))
			write(t, d.PublicKeyFile(), save(text(d.PublicKeyFile())))
			keys, public, err := d.readKeyFiles()
			if err != nil || !keys.Equal(want) || len(public) != rotations+1 {
				t.Errorf("%s, after %d rotations: other keys (%v)", name, rotations, err)
			}
		}
	}
}

func TestNoPartOfThePrivateKeysLoads(t *testing.T) {
	d, _ := rotated(t, 2)
	whole := strings.TrimSpace(text(d.privateKeyFile()))
	for length := range len(whole) {
		write(t, d.privateKeyFile(), whole[:length])
		if _, err := d.Keys(); err == nil {
			t.Fatalf("it loads, cut short after %d bytes", length)
		}
	}
}

func TestADamagedLaterBlockIsNamed(t *testing.T) {
	public, private := Dir.PublicKeyFile, Dir.privateKeyFile
	remove := func(string) string { return "" }
	for _, c := range []struct {
		file   func(Dir) string
		line   int
		damage func(string) string
		want   string
	}{
		{public, 6, remove, "signing.pub:7: the PEM block is damaged"},
		{public, 6, func(s string) string { return s[1:] }, "signing.pub:6: the PEM block is damaged"},
		{public, 7, func(s string) string { return "!" + s }, "signing.pub:6: the PEM block is damaged"},
		{public, 7, func(s string) string { return s[4:] }, "signing.pub:6: the block is not an Ed25519"},
		{public, 8, remove, "signing.pub:6: the PEM block is damaged"},
		{public, 1, func(s string) string { return s + "\x00" }, "UTF-16"},
		{private, 7, strings.ToUpper, "signing.key:5: the block is not a retired key, or was changed"},
		{private, 9, remove, "signing.key:5: the PEM block is damaged"},
	} {
		d, _ := rotated(t, 2)
		lines := strings.Split(text(c.file(d)), "\n")
		lines[c.line-1] = c.damage(lines[c.line-1])
		write(t, c.file(d), strings.Join(lines, "\n"))
		if _, err := d.Keys(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("line %d: got %v, want %q", c.line, err, c.want)
		}
	}
}
