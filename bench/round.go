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

func newRound(
	ctx context.Context, e engine.Engine, want []bool, callers int, span load.Span,
) (round, error) {
	stopServerSampling := sampleUsage(e.Usage)
	stopCallerSampling := sampleUsage(proc.Self)
	got, err := load.Run(ctx, e, want, callers, span)
	server, serverErr := stopServerSampling()
	caller, callerErr := stopCallerSampling()
	if err := errors.Join(err, serverErr, callerErr); err != nil {
		return round{}, err
	}
	const mib = 1 << 20
	calls := float64(got.Calls)
	return round{
		Callers:   callers,
		Decisions: got.Calls,
		Seconds:   got.Elapsed.Seconds(),
		P50:       got.P50.Seconds() * 1e3,
		P99:       got.P99.Seconds() * 1e3,
		Resident:  float64(server.Resident) / mib,
		Anonymous: float64(server.Anonymous) / mib,
		ServerCPU: server.CPU.Seconds() * 1e6 / calls,
		CallerCPU: caller.CPU.Seconds() * 1e6 / calls,
		Written:   float64(server.Written) / calls,
	}, nil
}

// sampleUsage samples a usage until stop, which returns what was used in between and
// the most memory that was held.
func sampleUsage(read func() (proc.Usage, error)) (stop func() (proc.Usage, error)) {
	first, err := read()
	if err != nil {
		return func() (proc.Usage, error) { return proc.Usage{}, err }
	}
	type result struct {
		used proc.Usage
		err  error
	}
	stopping := make(chan struct{})
	results := make(chan result)
	go func() {
		used, err := sampleUntil(stopping, first, read)
		results <- result{used, err}
	}()
	return func() (proc.Usage, error) {
		close(stopping)
		r := <-results
		return r.used, r.err
	}
}

// sampleUntil takes its last sample once stopping is closed.
func sampleUntil(
	stopping <-chan struct{}, first proc.Usage, read func() (proc.Usage, error),
) (proc.Usage, error) {
	var used proc.Usage
	for last := false; !last; {
		select {
		case <-stopping:
			last = true
		case <-time.After(100 * time.Millisecond):
		}
		now, err := read()
		if err != nil {
			return proc.Usage{}, err
		}
		used = proc.Usage{
			CPU:       now.CPU - first.CPU,
			Written:   now.Written - first.Written,
			Resident:  max(used.Resident, now.Resident),
			Anonymous: max(used.Anonymous, now.Anonymous),
		}
	}
	return used, nil
}
