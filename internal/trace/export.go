package trace

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"io"

	"google.golang.org/grpc"

	pb "example.com/interlock/proto/interlock/v1"
)

// format is the version of the export format, which the first line states.
const format = 1

// maxLine leaves room for a full request whose every byte is written as an
// escape, in both the payload and the withheld part.
const maxLine = 32 * pb.MaxRequestBytes

// A jsonLine is an entry as an export holds it, with its JSON in place of strings.
type jsonLine struct {
	Sequence       uint32          `json:"sequence"`
	Timestamp      string          `json:"timestamp"`
	Event          string          `json:"event"`
	Payload        json.RawMessage `json:"payload"`
	RunID          string          `json:"run_id"`
	Withheld       json.RawMessage `json:"withheld,omitempty"`
	WithheldDigest string          `json:"withheld_digest,omitempty"`
	PreviousHash   string          `json:"previous_hash"`
	Hash           string          `json:"hash"`
	Format         int             `json:"format,omitempty"`
	Signature      []byte          `json:"signature,omitempty"`
}

var lineKeys = []string{
	"sequence", "timestamp", "event", "payload", "run_id", "withheld", "withheld_digest",
	"previous_hash", "hash", "format", "signature",
}

func signedText(head *pb.Entry) []byte { return []byte("interlock head 1:" + head.Hash) }

// Sign vouches for head, and so for every entry before it.
func Sign(key ed25519.PrivateKey, head *pb.Entry) []byte {
	return ed25519.Sign(key, signedText(head))
}

// WriteLine writes an entry as a line of an export.
func WriteLine(w io.Writer, e *pb.Entry, signature []byte) error {
	l := jsonLine{
		Sequence:       e.Sequence,
		Timestamp:      timestamp(e),
		Event:          e.Event,
		Payload:        json.RawMessage(e.Payload),
		RunID:          e.RunId,
		Withheld:       json.RawMessage(e.Withheld),
		WithheldDigest: e.WithheldDigest,
		PreviousHash:   e.PreviousHash,
		Hash:           e.Hash,
		Signature:      signature,
	}
	if e.Sequence == 1 {
		l.Format = format
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // the payload must keep the bytes that were hashed
	return encoder.Encode(l)
}

// Received yields the entries of an ExportTrace call, as Read would from a file.
func Received(stream grpc.ServerStreamingClient[pb.ExportTraceResponse]) Lines {
	return func(yield func(Line, error) bool) {
		for {
			resp, err := stream.Recv()
			if errors.Is(err, io.EOF) {
				return
			}
			line := Line{
				Entry:     resp.GetEntry(),
				Number:    int(resp.GetEntry().GetSequence()),
				Signature: resp.GetSignature(),
			}
			if !yield(line, err) || err != nil {
				return
			}
		}
	}
}

// Write copies the stream of an ExportTrace call to w.
func Write(w io.Writer, stream grpc.ServerStreamingClient[pb.ExportTraceResponse]) error {
	for line, err := range Received(stream) {
		if err != nil {
			return err
		}
		if err := WriteLine(w, line.Entry, line.Signature); err != nil {
			return err
		}
	}
	return nil
}
