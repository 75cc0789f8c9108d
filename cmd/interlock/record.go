package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// A recordSource finds what recorded runs name by digest: revisions, and versions of data.
type recordSource struct {
	cmd    *cobra.Command
	target *cli.Target
	ledger pb.PolicyServiceClient // nil unless the command has it open

	revisions map[string]*policy.Pack // those found so far
	versions  versionFinder
}

func newRecordSource(cmd *cobra.Command, target *cli.Target) *recordSource {
	s := &recordSource{cmd: cmd, target: target, revisions: map[string]*policy.Pack{}}
	s.versions.withLedger = s.withLedger
	return s
}

// withLedger opens the ledger only for what is not at hand.
func (s *recordSource) withLedger(use func(pb.PolicyServiceClient) error) error {
	if s.ledger != nil {
		return use(s.ledger)
	}
	return s.target.CallAsOperator(s.cmd, use)
}

// lookBeside adds the versions that were saved with an export, if any were.
func (s *recordSource) lookBeside(export string) {
	if _, err := os.Stat(savedFolder(export)); err == nil {
		s.versions.paths = append(s.versions.paths, savedFolder(export))
	}
}

func (s *recordSource) version(pack *policy.Pack, v *pb.DataVersion) (*policy.DataSet, error) {
	return s.versions.find(s.cmd.Context(), pack, v)
}

// revision returns the pack that a run began on.
func (s *recordSource) revision(o *pb.Observation) (*policy.Pack, error) {
	if pack := s.revisions[o.GetRevision()]; pack != nil {
		return pack, nil
	}
	var pack *policy.Pack
	shipped, err := cli.LoadShipped(o.GetPack())
	if err == nil && shipped.Info().Revision == o.Revision {
		pack = shipped.Pack
	} else {
		err = s.withLedger(func(client pb.PolicyServiceClient) (err error) {
			pack, err = s.fetchRevision(client, o)
			return err
		})
	}
	s.revisions[o.GetRevision()] = pack
	return pack, err
}

func (s *recordSource) fetchRevision(
	client pb.PolicyServiceClient, o *pb.Observation,
) (*policy.Pack, error) {
	req := &pb.GetRevisionRequest{Revision: o.GetRevision()}
	resp, err := client.GetRevision(s.cmd.Context(), req)
	if pb.ErrorCode(err) == pb.CodePackUnknown {
		return nil, fmt.Errorf("the ledger does not have revision %.12s of pack %s\n"+
			"hint: name the run's ledger with --data or --server, or its policy with --pack",
			o.GetRevision(), o.GetPack())
	}
	if err != nil {
		return nil, err
	}
	pack, err := policy.CompileRevision(o.GetRevision(), resp.Files)
	if err != nil {
		return nil, fmt.Errorf("revision %.12s of pack %s: %w", o.GetRevision(), o.GetPack(), err)
	}
	return pack, nil
}
