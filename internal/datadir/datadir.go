// Package datadir lays out the folder that holds Interlock's state. Whoever can
// read it is an operator. Several processes may set it up and use it at once.
package datadir

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Dir is the path of a data folder.
type Dir string

// Ledger is the path of the SQLite ledger.
func (d Dir) Ledger() string { return filepath.Join(string(d), "ledger.db") }

// TokenFile is the path of the operator's token.
func (d Dir) TokenFile() string { return filepath.Join(string(d), "operator.token") }

// PublicKeyFile is the path of the keys that verify exports.
func (d Dir) PublicKeyFile() string { return filepath.Join(string(d), "signing.pub") }

// WebhookCursor is the file that says how far the webhook has got.
func (d Dir) WebhookCursor() string { return filepath.Join(string(d), "webhook.cursor") }

func (d Dir) privateKeyFile() string { return filepath.Join(string(d), "signing.key") }

// NewToken returns the text of a new token. Its prefix is for secret scanners.
func NewToken() string { return "ilk_" + rand.Text() }

// Token reads the operator's token.
func (d Dir) Token() (string, error) {
	data, err := os.ReadFile(d.TokenFile())
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(data))
	if token == "" {
		return "", fmt.Errorf("%s is empty; delete it, and the next start writes a new token",
			d.TokenFile())
	}
	return token, nil
}

// Prepare creates the folder, the token and the signing key where they are
// missing, and returns the token and the keys.
func (d Dir) Prepare() (token string, keys *Keys, err error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return "", nil, err
	}
	if err := createOnce(d.TokenFile(), []byte(NewToken()+"\n")); err != nil {
		return "", nil, err
	}
	token, err = d.Token()
	if err != nil {
		return "", nil, err
	}
	keys, err = d.prepareKeys()
	if err != nil {
		return "", nil, err
	}
	return token, keys, nil
}
