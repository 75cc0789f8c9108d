package server

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc"

	"example.com/interlock/internal/dataset"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// dataInterval is how often a server tells the ledger which versions of data it serves.
const dataInterval = time.Minute

// recordData puts in the ledger what it lacks of some packs' data, and keeps pruning off it.
func (s *service) recordData(ctx context.Context, packs *packSet) error {
	for _, pack := range packs.byName {
		for name, set := range pack.Data() {
			if err := s.store.PutData(ctx, set.Digest(), set.Text(), s.now()); err != nil {
				return fmt.Errorf("record data %s of pack %s: %w", name, pack.Info().Name, err)
			}
		}
	}
	return nil
}

func (s *service) keepData(life context.Context) {
	err := s.recordData(life, s.packs.current.Load())
	if err != nil && life.Err() == nil {
		s.log.Error("the ledger failed", zap.Error(err))
	}
}

func (s *service) GetData(
	req *pb.GetDataRequest, stream grpc.ServerStreamingServer[pb.GetDataResponse],
) error {
	if !dataset.IsDigest(req.Digest) {
		return invalid("digest", "give all 64 hex digits, in lower case, as a decision's data has them")
	}
	err := s.store.Data(stream.Context(), req.Digest, func(part []byte) error {
		return stream.Send(&pb.GetDataResponse{Chunk: part})
	})
	return dataError(err, "version "+req.Digest+" of a data set")
}

// dataError gives a version that is missing or damaged its code.
func dataError(err error, what string) error {
	switch {
	case errors.Is(err, ledger.ErrNoData):
		return &policy.Error{
			Code:    pb.CodeDataUnknown,
			Message: "this server's ledger lacks " + what + ": it has been pruned, or was never here",
		}
	case errors.Is(err, ledger.ErrDataDamaged):
		return &policy.Error{
			Code:    pb.CodeChainBroken,
			Message: what + " was changed in the ledger, and no longer has its digest",
		}
	}
	return err
}

// dataNamed returns the versions that a decision read.
func (s *service) dataNamed(ctx context.Context, d *pb.Decision) (policy.Data, error) {
	data := policy.Data{}
	for _, version := range d.Data {
		if version.Digest == "" { // the decision had none either
			continue
		}
		set, err := s.dataVersion(ctx, version.Digest)
		if err != nil {
			return nil, dataError(err, "version "+version.Digest+" of data "+version.Name)
		}
		data[version.Name] = set
	}
	return data, nil
}

// dataVersion reads a version from the ledger, unless it is being served.
func (s *service) dataVersion(ctx context.Context, digest string) (*policy.DataSet, error) {
	for _, pack := range s.packs.current.Load().byName {
		for _, set := range pack.Data() {
			if set.Digest() == digest {
				return set, nil
			}
		}
	}
	var text strings.Builder
	err := s.store.Data(ctx, digest, func(part []byte) error {
		_, err := text.Write(part)
		return err
	})
	if err != nil {
		return nil, err
	}
	return policy.DecodeDataSet(text.String())
}
