package orchestrator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"example.com/interlock/internal/atomicfile"
	"example.com/interlock/internal/trace"
	"example.com/interlock/orchestrator/internal/record"
	pb "example.com/interlock/proto/interlock/v1"
)

const exportTimeout = 30 * time.Second

// TracePath is the file that Run writes the trace to.
func (o *Orchestrator) TracePath() string {
	return filepath.Join(o.OutDir, "traces", "latest.jsonl")
}

// resetOutputs sees to it that no file of an earlier run can pass for this one's.
func (o *Orchestrator) resetOutputs() error {
	if err := os.MkdirAll(filepath.Dir(o.TracePath()), 0o750); err != nil {
		return err
	}
	for _, name := range o.Scenario.outputs() {
		if name == "" {
			continue
		}
		if err := removeIfExists(filepath.Join(o.OutDir, name)); err != nil {
			return err
		}
	}
	return o.writeAudit(nil)
}

func removeIfExists(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// saveFile writes one of the scenario's files, if it has a name.
func (r *run) saveFile(name string, fill func(io.Writer) error) error {
	if name == "" {
		return nil
	}
	path := filepath.Join(r.OutDir, name)
	if err := atomicfile.Write(path, fill); err != nil {
		return err
	}
	r.savedPaths = append(r.savedPaths, path)
	return nil
}

// save writes the run's files, and says what the ledger holds.
func (r *run) save() error {
	spec := r.Scenario.spec
	auditErr := r.writeAudit(r.audit)
	if auditErr == nil && spec.Audit != "" {
		r.savedPaths = append(r.savedPaths, filepath.Join(r.OutDir, spec.Audit))
	}
	events, traceErr := r.exportTrace()
	var recordErr error
	if traceErr == nil && spec.Record != "" {
		r.printRecap(events)
		report := record.Of(r.inputDigest(), events)
		recordErr = r.saveFile(spec.Record, report.Write)
	}
	for _, path := range r.savedPaths {
		r.print.Line("SAVED: %s", path)
	}
	if traceErr == nil {
		r.print.Line("TRACE: %s", r.TracePath())
		r.printSummary(events)
	}
	return cmp.Or(auditErr, traceErr, recordErr)
}

// exportTrace writes the agent's view of the trace, and returns its events.
func (r *run) exportTrace() ([]*pb.Event, error) {
	ctx, cancel := context.WithTimeout(r.rpcCtx, exportTimeout)
	defer cancel()
	req := &pb.ExportTraceRequest{RunId: r.remote.ID()}
	var events []*pb.Event
	err := atomicfile.Write(r.TracePath(), func(w io.Writer) error {
		for line, err := range trace.Fetch(ctx, r.client(), req) {
			if err != nil {
				return err
			}
			event, err := trace.Open(line.Entry)
			if err != nil {
				return err
			}
			if err := trace.WriteLine(w, line.Entry, line.Signature); err != nil {
				return err
			}
			events = append(events, event)
		}
		return nil
	})
	return events, err
}

// inputDigest stands for the inputs of the run: its policy, data, incident and principal.
func (r *run) inputDigest() string {
	inputs := []any{r.pack.Revision, r.Scenario.data, protoJSON(r.incident)}
	if principal := r.principal(); principal != nil {
		inputs = append(inputs, principal.AsMap())
	}
	data, _ := json.Marshal(inputs) // each was read from JSON
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}
