package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
)

// profileIfAsked starts a CPU profile unless path is empty. The file is whole once stop returns.
func profileIfAsked(path string) (stop func() error, err error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, fmt.Errorf("--cpu-profile: %w\nhint: name a new file in a folder that exists", err)
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return nil, errors.Join(fmt.Errorf("--cpu-profile: %w", err), file.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		return file.Close()
	}, nil
}
