package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// Open opens a file that the user named. "-" is standard input.
func Open(cmd *cobra.Command, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	return os.Open(path)
}

// ReadText reads a file that the user named.
func ReadText(cmd *cobra.Command, path string) (string, error) {
	file, err := Open(cmd, path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return document.Text(path, file)
}

// ReadIncident reads the incident at path, or returns nil if path is empty.
func ReadIncident(cmd *cobra.Command, path string) (*pb.Incident, error) {
	if path == "" {
		return nil, nil
	}
	text, err := ReadText(cmd, path)
	if err != nil {
		return nil, err
	}
	return document.Incident(path, text)
}
