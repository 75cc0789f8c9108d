package main

import (
	"io"

	"github.com/spf13/cobra"

	"example.com/interlock/internal/atomicfile"
	"example.com/interlock/internal/transcript"
)

// printer prints the API's messages on the command's standard output.
func printer(cmd *cobra.Command) *transcript.Printer {
	return &transcript.Printer{Out: cmd.OutOrStdout()}
}

// writeOutput lets fill write the file at path or, if that is empty, standard output.
func writeOutput(cmd *cobra.Command, path string, fill func(io.Writer) error) error {
	if path == "" {
		return fill(cmd.OutOrStdout())
	}
	return atomicfile.Write(path, fill)
}
