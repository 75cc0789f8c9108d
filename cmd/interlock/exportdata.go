package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/internal/atomicfile"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// saveVersions writes the versions of data that an export names into a folder beside it.
func saveVersions(cmd *cobra.Command, operator pb.PolicyServiceClient, export string) error {
	names, err := namedVersions(cmd, export)
	if err != nil || len(names) == 0 {
		return err
	}
	folder := savedFolder(export)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	for _, digest := range packspec.Names(names) {
		text, err := fetchVersion(cmd.Context(), operator, digest)
		if err != nil {
			return fmt.Errorf("%s is written, but not version %.64s of data set %.64s: %w",
				export, digest, names[digest], err)
		}
		err = atomicfile.Write(savedFile(folder, digest), func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})
		if err != nil {
			return err
		}
	}
	cli.Note(cmd.ErrOrStderr(), "Versions of data saved in %s: %d", folder, len(names))
	return nil
}

// namedVersions returns the name of the data set for each digest in an export's decisions.
func namedVersions(cmd *cobra.Command, path string) (map[string]string, error) {
	names := map[string]string{}
	err := readExport(cmd, path, func(export io.Reader) error {
		for entry, err := range trace.Whole(path, export) {
			if err != nil {
				return err
			}
			event, err := trace.Open(entry)
			if err != nil {
				return err
			}
			for _, v := range event.GetDecision().GetData() {
				if v.Digest != "" {
					names[v.Digest] = v.Name
				}
			}
		}
		return nil
	})
	return names, err
}
