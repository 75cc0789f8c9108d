// Bench measures Interlock against OPA, Cerbos and a gRPC server that does
// nothing, and against itself as its packs and ledger grow. It runs on Linux.
// Start it with bench/run, which supplies the programs.
//
// A wrong verdict, a failed call or a decision missing from a log is a failure.
// A missed target is only reported.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/pflag"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil && !errors.Is(err, pflag.ErrHelp) {
		log.Fatal("bench: ", err)
	}
}

func run() (err error) {
	s, err := parseSettings(os.Args[1:])
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	debug.SetGCPercent(s.GOGC) // the core runs in this process

	b, err := newBench(s)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	r, err := newReport(s)
	if err != nil {
		return err
	}
	for _, name := range s.Parts {
		p, err := parts[name](ctx, b)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		measured, err := b.measure(ctx, name, p)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		// Saved as it grows, so that a late failure loses no earlier part.
		r.Parts = append(r.Parts, measured)
		if err := r.save(s.JSON); err != nil {
			return err
		}
	}
	_, err = fmt.Print(r)
	return err
}
