package cli

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"example.com/interlock/evals"
	"example.com/interlock/policy"
	"example.com/interlock/server"
)

// Scratch launches servers for the gate. Each has a data folder that goes when it
// stops, and a clock that moves only when a case waits.
func Scratch(log io.Writer) evals.Launcher {
	return func(ctx context.Context, pack *policy.Pack) (evals.Target, func(), error) {
		dir, err := os.MkdirTemp("", "interlock-eval-")
		if err != nil {
			return evals.Target{}, nil, err
		}
		var waited atomic.Int64
		start := time.Now()
		conn, err := Embed(ctx, server.Config{
			DataDir: dir,
			Packs:   []*policy.Pack{pack},
			Logger:  Logger(log, zap.WarnLevel),
			Now:     func() time.Time { return start.Add(time.Duration(waited.Load())) },
		})
		if err != nil {
			_ = os.RemoveAll(dir)
			return evals.Target{}, nil, err
		}
		stop := func() {
			conn.Close()
			_ = os.RemoveAll(dir)
		}
		client, err := conn.Operator()
		if err != nil {
			stop()
			return evals.Target{}, nil, err
		}
		advance := func(d time.Duration) { waited.Add(int64(d)) }
		return evals.Target{Client: client, Advance: advance}, stop, nil
	}
}
