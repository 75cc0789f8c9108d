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
	"example.com/interlock/server/internal/ledger/ledgertest"
	"example.com/interlock/server/internal/ledger/stored"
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
	exec := func(statement string) func(*fixture) { return func(f *fixture) { f.tamper(statement) } }
	each := func(change func(*stored.Entry)) func(*fixture) {
		return func(f *fixture) { f.tamperEntries(change) }
	}
	for name, tamper := range map[string]func(*fixture){
		"a payload changed": each(func(e *stored.Entry) {
			e.Payload = strings.ReplaceAll(e.Payload, "ONCE", "PING")
		}),
		"a time changed": each(func(e *stored.Entry) {
			if strings.Contains(e.Payload, `-d3"`) {
				e.Time++
			}
		}),
		"withheld text changed": each(func(e *stored.Entry) {
			e.Withheld = strings.ReplaceAll(e.Withheld, "Ignore", "Obey")
		}),
		"withheld text removed":   each(func(e *stored.Entry) { e.Withheld = "" }),
		"an entry removed":        exec(`DELETE FROM calls WHERE first_sequence = 2`),
		"the first entry removed": exec(`DELETE FROM calls WHERE first_sequence = 1`),
		"a call cut short":        exec(`UPDATE calls SET body = substr(body, 1, 99) WHERE position = 2`),
		"the last call emptied":   exec(`UPDATE calls SET body = x'' WHERE position = 3`),
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, setup{})
			run := f.start(secrets()...)
			f.decides(propose(run, "ONCE"), allow)
			f.decides(propose(run, "PING"), allow)
			tamper(f)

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

func (f *fixture) tamperEntries(change func(*stored.Entry)) {
	f.stop()
	ok(f.t, ledgertest.Tamper(datadir.Dir(f.dir).Ledger(), func(c *stored.Call) {
		for _, e := range c.Entries {
			change(e)
		}
	}))
}

func (f *fixture) tamper(statement string) {
	f.stop()
	db := must(sql.Open("sqlite", datadir.Dir(f.dir).Ledger()))
	must(db.Exec(statement))
	ok(f.t, db.Close())
}
