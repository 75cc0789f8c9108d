package main

import (
	"context"
	"errors"
	"time"

	"example.com/interlock/bench/internal/engine"
	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/proc"
)

// A round is one measurement of one engine.
type round struct {
	Callers   int     `json:"callers"`
	Decisions int     `json:"decisions"`
	Seconds   float64 `json:"seconds"`
	P50       float64 `json:"p50_ms"`
	P99       float64 `json:"p99_ms"`
	Resident  float64 `json:"peak_resident_mib"`
	Anonymous float64 `json:"peak_anonymous_mib"`
	ServerCPU float64 `json:"server_cpu_us_per_decision"`
	CallerCPU float64 `json:"caller_cpu_us_per_decision"`
	Written   float64 `json:"written_bytes_per_decision"`
}

func (r round) throughput() float64 { return float64(r.Decisions) / r.Seconds }
func (r round) p50() float64        { return r.P50 }
func (r round) p99() float64        { return r.P99 }
func (r round) resident() float64   { return r.Resident }
func (r round) anonymous() float64  { return r.Anonymous }
func (r round) serverCPU() float64  { return r.ServerCPU }
func (r round) callerCPU() float64  { return r.CallerCPU }
func (r round) written() float64    { return r.Written }

func newRound(ctx context.Context, e engine.Engine, want []bool, callers int, span load.Span) (round, error) {
	servers, harness := meter(e.Usage), meter(proc.Self)
	got, err := load.Run(ctx, e, want, callers, span)
	served, servedErr := servers()
	called, calledErr := harness()
	if err := errors.Join(err, servedErr, calledErr); err != nil {
		return round{}, err
	}
	calls := float64(got.Calls)
	return round{
		Callers: callers, Decisions: got.Calls, Seconds: got.Elapsed.Seconds(),
		P50: got.P50.Seconds() * 1e3, P99: got.P99.Seconds() * 1e3,
		Resident: float64(served.Resident) / (1 << 20), Anonymous: float64(served.Anonymous) / (1 << 20),
		ServerCPU: served.CPU.Seconds() * 1e6 / calls, CallerCPU: called.CPU.Seconds() * 1e6 / calls,
		Written: float64(served.Written) / calls,
	}, nil
}

// meter samples a usage until stop, which returns what was used in between and
// the most memory that was held.
func meter(read func() (proc.Usage, error)) (stop func() (proc.Usage, error)) {
	first, err := read()
	var used proc.Usage
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for last := false; !last && err == nil; {
			select {
			case <-stopping:
				last = true
			case <-time.After(100 * time.Millisecond):
			}
			var now proc.Usage
			now, err = read()
			used = proc.Usage{
				CPU: now.CPU - first.CPU, Written: now.Written - first.Written,
				Resident: max(used.Resident, now.Resident), Anonymous: max(used.Anonymous, now.Anonymous),
			}
		}
	}()
	return func() (proc.Usage, error) {
		close(stopping)
		<-stopped
		return used, err
	}
}
