package main

import (
	"crypto/ed25519"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/internal/datadir"
	"example.com/interlock/internal/trace"
)

func verifyCommand(target *cli.Target) *cobra.Command {
	var keyFile string
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "Check that an export is whole, and signed by your server",
		Long: `Check an export's hash chain, and its signature against the data folder's keys or --key.
Any key in that file will do: it says which one signed, and whether that is retired.
Exits 0 if it holds, 1 if it names the first bad event, and 2 if the file is no export.`,
		Example: `  interlock trace verify run.jsonl
  interlock trace verify run.jsonl --key signing.pub`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if keyFile == "" {
				keyFile = datadir.Dir(target.Data).PublicKeyFile()
			}
			return verifyExport(cmd, args[0], keyFile)
		},
	}
	cmd.Flags().StringVar(&keyFile, "key", "",
		"the `FILE` of public keys, in place of the data folder's signing.pub")
	return cmd
}

func verifyExport(cmd *cobra.Command, path, keyFile string) error {
	var keys []ed25519.PublicKey
	readKeys := func() (_ []ed25519.PublicKey, err error) {
		keys, err = datadir.PublicKeys(keyFile)
		if err != nil {
			return nil, fmt.Errorf("%w\nhint: name the server's signing.pub with --key, "+
				"or its data folder with --data", err)
		}
		return keys, nil
	}
	var head trace.Line
	var signer int
	err := readExport(cmd, path, func(export io.Reader) (err error) {
		head, signer, err = trace.Verify(path, export, readKeys)
		return err
	})
	if err != nil {
		return failIfDamaged(cmd.OutOrStdout(), err)
	}
	cli.Note(cmd.OutOrStdout(),
		"OK: the %d events of run %s are whole, and signed by the key in %s",
		head.Sequence, head.RunId, keyFile)
	standing := "the newest in that file"
	if signer > 0 {
		standing = "retired"
	}
	cli.Note(cmd.OutOrStdout(), "Key: %s (%s)", datadir.KeyID(keys[signer]), standing)
	return nil
}
