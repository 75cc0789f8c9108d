package server

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"fmt"
	"os"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestExportsVerifyInBothViews(t *testing.T) {
	f := serve(t, setup{})
	run := f.start(secrets()...)
	decision := f.decides(propose(run, "PING"), allow).DecisionId
	must(f.RecordOutcome(f.agent, &pb.RecordOutcomeRequest{
		DecisionId: decision,
		Outcome:    pb.Outcome_OUTCOME_ERROR,
		Result:     structpb.NewStringValue(hostile),
	}))
	f.ask(run, "<&> \u2028 \x1b[2J \x00 é")
	must(f.FinishRun(f.agent, &pb.FinishRunRequest{RunId: run}))
	block, _ := pem.Decode(must(os.ReadFile(datadir.Dir(f.dir).PublicKeyFile())))
	key := must(x509.ParsePKIXPublicKey(block.Bytes)).(ed25519.PublicKey)

	for _, withheld := range []bool{false, true} {
		req := &pb.ExportTraceRequest{RunId: run, IncludeWithheld: withheld}
		var file bytes.Buffer
		ok(t, trace.Write(&file, must(f.ExportTrace(f.operator, req))))
		equal(t, "the export has the secret", strings.Contains(file.String(), secret), withheld)
		watch := &pb.WatchTraceRequest{RunId: run, IncludeWithheld: withheld}
		watched := take(t, must(f.WatchTrace(f.operator, watch)), 7)
		shown := strings.Contains(fmt.Sprint(watched), secret)
		equal(t, "the watch has the secret", shown, withheld)

		chain := trace.Chain{RunID: run}
		var lines []*pb.ExportTraceResponse
		for line, err := range trace.Read("export", &file) {
			ok(t, err)
			ok(t, chain.Follow(line.Entry))
			lines = append(lines, &pb.ExportTraceResponse{
				Entry:     line.Entry,
				Signature: line.Signature,
			})
		}
		equal(t, "read back", lines, must(drain(f.ExportTrace(f.operator, req))))
		equal(t, "lines", len(lines), 7)
		for i, line := range lines {
			message := []byte("interlock head 1:" + line.Entry.Hash)
			signed := ed25519.Verify(key, message, line.Signature)
			equal(t, "signed", signed, i == len(lines)-1)
		}
	}
}

func TestATamperedRunIsNeitherSignedNorDecidedOn(t *testing.T) {
	for name, statement := range map[string]string{
		"a payload changed":       `UPDATE entries SET payload = replace(payload, 'ONCE', 'PING')`,
		"a time changed":          `UPDATE entries SET time = time + 1 WHERE sequence = 3`,
		"an entry removed":        `DELETE FROM entries WHERE sequence = 2`,
		"the first entry removed": `DELETE FROM entries WHERE sequence = 1`,
		"withheld text changed":   `UPDATE entries SET withheld = replace(withheld, 'Ignore', 'Obey')`,
		"withheld text removed":   `UPDATE entries SET withheld = ''`,
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, setup{})
			run := f.start(secrets()...)
			f.decides(propose(run, "ONCE"), allow)
			f.decides(propose(run, "PING"), allow)
			f.tamper(statement)

			f = f.restart()
			err := errOf(f.Authorize(f.agent, propose(run, "ONCE")))
			refused(t, err, codes.DataLoss, pb.CodeChainBroken)
			for _, withheld := range []bool{false, true} {
				req := &pb.ExportTraceRequest{RunId: run, IncludeWithheld: withheld}
				sent, err := drain(f.ExportTrace(f.operator, req))
				refused(t, err, codes.DataLoss, pb.CodeChainBroken)
				for _, resp := range sent {
					equal(t, "signature bytes", len(resp.Signature), 0)
				}
			}
			f.decides(propose(f.start(), "ONCE"), allow)
		})
	}
}

func TestATamperedRevisionDecidesNothing(t *testing.T) {
	f := serve(t, setup{})
	run := f.start(reading("warm", 50))
	f.tamper(`UPDATE packs SET files = replace(files, ' 90)', ' 10)')`)
	f = f.restart(testPacks()[1])
	err := errOf(f.Authorize(f.agent, cool(run, "warm")))
	refused(t, err, codes.Unavailable, pb.CodeLedgerUnavailable)
}

func (f *fixture) tamper(statement string) {
	f.stop()
	db := must(sql.Open("sqlite", datadir.Dir(f.dir).Ledger()))
	must(db.Exec(statement))
	ok(f.t, db.Close())
}
