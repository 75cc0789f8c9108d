package cmd_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func certificates(ts *testscript.TestScript, _ []string) {
	writePEM := func(file, kind string, der []byte) {
		text := pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
		ts.Check(os.WriteFile(ts.MkAbs(file), text, 0o600))
	}
	for _, name := range []string{"server", "client"} {
		public, private, err := ed25519.GenerateKey(nil)
		ts.Check(err)
		template := &x509.Certificate{
			Subject:     pkix.Name{CommonName: name},
			NotAfter:    time.Now().Add(time.Hour),
			IPAddresses: []net.IP{{127, 0, 0, 1}},
		}
		cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
		ts.Check(err)
		key, err := x509.MarshalPKCS8PrivateKey(private)
		ts.Check(err)
		writePEM(name+".pem", "CERTIFICATE", cert)
		writePEM(name+".key", "PRIVATE KEY", key)
	}
}
