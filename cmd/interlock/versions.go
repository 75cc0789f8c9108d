package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/interlock/internal/dataset"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// maxCachedData bounds the text of the versions that a replay holds at once. It is room for two
// of the largest.
const maxCachedData = 2 * dataset.MaxBytes

// A versionFinder finds the versions of data sets that recorded decisions name.
type versionFinder struct {
	// paths are files in any form that the pack reads or that an export saves, and folders of those.
	paths []string
	// withLedger calls use with a client of the ledger, which is the last resort.
	withLedger func(use func(pb.PolicyServiceClient) error) error

	cached []*policy.DataSet // the most recently used first
}

// savedFolder is where an export's versions are saved, and savedFile is one of them.
func savedFolder(export string) string       { return export + ".data" }
func savedFile(folder, digest string) string { return filepath.Join(folder, digest+".txt") }

func (f *versionFinder) find(
	ctx context.Context, pack *policy.Pack, v *pb.DataVersion,
) (*policy.DataSet, error) {
	i := slices.IndexFunc(f.cached, func(set *policy.DataSet) bool { return set.Digest() == v.Digest })
	if i >= 0 {
		return f.keep(f.cached[i]), nil
	}
	if !dataset.IsDigest(v.Digest) { // it comes from an export, and goes into a file's name
		return nil, errors.New("that is not a digest")
	}
	var misses []error
	for _, path := range f.paths {
		set, err := readVersion(path, pack, v)
		if err == nil {
			return f.keep(set), nil
		}
		misses = append(misses, err)
	}
	var set *policy.DataSet
	err := f.withLedger(func(client pb.PolicyServiceClient) error {
		text, err := fetchVersion(ctx, client, v.Digest)
		if err != nil {
			return err
		}
		set, err = policy.DecodeDataSet(text)
		return err
	})
	if err != nil {
		misses = append(misses, fmt.Errorf("the ledger: %w", err))
		return nil, fmt.Errorf("it was not found\n%w", errors.Join(misses...))
	}
	return f.keep(set), nil
}

// keep puts a version first in the cache, and drops those that then no longer fit.
func (f *versionFinder) keep(set *policy.DataSet) *policy.DataSet {
	others := slices.DeleteFunc(f.cached, func(other *policy.DataSet) bool { return other == set })
	f.cached = slices.Insert(others, 0, set)
	size := 0
	f.cached = slices.DeleteFunc(f.cached, func(kept *policy.DataSet) bool {
		size += len(kept.Text())
		return size > maxCachedData
	})
	return set
}

// readVersion returns a version if the file at path, or one in that folder, holds it.
func readVersion(path string, pack *policy.Pack, v *pb.DataVersion) (*policy.DataSet, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		folder := path
		path = savedFile(folder, v.Digest)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			path = filepath.Join(folder, pack.DataFiles()[v.Name])
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var text strings.Builder
	if _, err := io.Copy(&text, io.LimitReader(file, dataset.MaxBytes+1)); err != nil {
		return nil, err
	}
	if dataset.DigestOf(text.String()) == v.Digest {
		return policy.DecodeDataSet(text.String())
	}
	set, err := pack.ReadData(v.Name, path, io.MultiReader(strings.NewReader(text.String()), file))
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n") // it may well be another set's file
		return nil, errors.New(cause)
	}
	if set.Digest() != v.Digest {
		return nil, fmt.Errorf("%s: read as %s, it is version %.12s", path, v.Name, set.Digest())
	}
	return set, nil
}

// fetchVersion returns the canonical text that has a digest.
func fetchVersion(ctx context.Context, operator pb.PolicyServiceClient, digest string) (string, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stream, err := operator.GetData(ctx, &pb.GetDataRequest{Digest: digest})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for text.Len() <= dataset.MaxBytes {
		part, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return "", err
		}
		text.Write(part.Chunk)
	}
	if dataset.DigestOf(text.String()) != digest {
		return "", errors.New("what it sent has another digest")
	}
	return text.String(), nil
}
