package datadir

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func TestRacingStartsAgree(t *testing.T) {
	const starts = 16
	d := Dir(filepath.Join(t.TempDir(), "state", "interlock"))
	var (
		tokens [starts]string
		keys   [starts]*Keys
		errs   [starts]error
		racers sync.WaitGroup
	)
	for i := range starts {
		racers.Go(func() { tokens[i], keys[i], errs[i] = d.Prepare() })
	}
	racers.Wait()
	token, tokenErr := d.Token()
	public, keyErr := PublicKeys(d.PublicKeyFile())
	if err := errors.Join(append(errs[:], tokenErr, keyErr)...); err != nil {
		t.Fatal(err)
	}
	for i := range starts {
		if tokens[i] != token || !public[0].Equal(keys[i].Signing.Public()) {
			t.Errorf("start %d has another token or key than the folder", i)
		}
	}
	if files, _ := os.ReadDir(string(d)); len(files) != 3 {
		t.Errorf("the folder holds %v", files)
	}
	for _, path := range []string{string(d), d.TokenFile(), d.privateKeyFile()} {
		info, err := os.Stat(path)
		if err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private (%v)", path, err)
		}
	}
	other, key, err := Dir(t.TempDir()).Prepare()
	if err != nil || other == token || key.Equal(keys[0]) {
		t.Errorf("another folder has the same token or key (%v)", err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	for want, damage := range map[string]func(Dir) error{
		"operator.token is empty": func(d Dir) error {
			return os.WriteFile(d.TokenFile(), []byte(" \r\n"), 0o600)
		},
		"signing.key is not an Ed25519 private key": func(d Dir) error {
			return os.Rename(d.PublicKeyFile(), d.privateKeyFile())
		},
		"signing.pub is not an Ed25519 public key": func(d Dir) error {
			return os.WriteFile(d.PublicKeyFile(), []byte("junk"), 0o600)
		},
		"signing.pub does not belong to": func(d Dir) error {
			return os.Remove(d.privateKeyFile())
		},
	} {
		d := Dir(t.TempDir())
		if _, _, err := d.Prepare(); err != nil {
			t.Fatal(err)
		}
		if err := damage(d); err != nil {
			t.Fatal(err)
		}
		if _, _, err := d.Prepare(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
