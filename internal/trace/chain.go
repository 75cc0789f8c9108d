// Package trace turns a run's events into hash-chained entries and back, and
// reads and writes exports of them. It does not know where entries are stored.
package trace

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"example.com/interlock/internal/safetext"
	pb "example.com/interlock/proto/interlock/v1"
)

// A Chain is the head of a run's entries. With only RunID set, it has none.
type Chain struct {
	RunID    string
	Sequence uint32
	Hash     string
}

var body = (*pb.Event)(nil).ProtoReflect().Descriptor().Oneofs().ByName("body")

// Name returns the name under which an event is recorded, or "" if it has no body.
func Name(e *pb.Event) string {
	if field := e.ProtoReflect().WhichOneof(body); field != nil {
		return string(field.Name())
	}
	return ""
}

// buffers hold text on its way to a string or a hash.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func encode(m proto.Message) (string, error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	text, err := safetext.AppendJSON((*buffer)[:0], m)
	*buffer = text
	return string(text), err
}

// Seal makes e the chain's next entry, and salts its withheld part.
func (c *Chain) Seal(e *pb.Event, at time.Time) (*pb.Entry, error) {
	field := e.ProtoReflect().WhichOneof(body)
	if field == nil {
		return nil, errors.New("the event has no body")
	}
	payload, err := encode(e.ProtoReflect().Get(field).Message().Interface())
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", field.Name(), err)
	}
	entry := &pb.Entry{
		RunId:        c.RunID,
		Sequence:     c.Sequence + 1,
		Timestamp:    timestamppb.New(at),
		Event:        string(field.Name()),
		Payload:      payload,
		PreviousHash: c.Hash,
	}
	if e.Withheld != nil {
		e.Withheld.Salt = rand.Text()
		entry.Withheld, err = encode(e.Withheld)
		if err != nil {
			return nil, fmt.Errorf("encode the withheld part of %s: %w", field.Name(), err)
		}
		entry.WithheldDigest = digest(entry.Withheld)
	}
	entry.Hash = hash(entry)
	c.Sequence, c.Hash = entry.Sequence, entry.Hash
	return entry, nil
}

// FollowFull is Follow for a reader that must have the withheld part. A run's
// state depends on that part, so to remove it is to change the entry.
func (c *Chain) FollowFull(entry *pb.Entry) error {
	if entry.Withheld == "" && entry.WithheldDigest != "" {
		return errors.New("its withheld part was removed")
	}
	return c.Follow(entry)
}

// Follow checks that entry is unchanged and comes next, and moves the head to
// it. The withheld part may be absent, as it is from an agent's view.
func (c *Chain) Follow(entry *pb.Entry) error {
	switch {
	case entry.RunId != c.RunID:
		return errors.New("it belongs to another run")
	case entry.Sequence != c.Sequence+1:
		return fmt.Errorf("event %d should be here, so events are missing or out of order",
			c.Sequence+1)
	case entry.Hash != hash(entry):
		return errors.New("its content does not match its hash, so it was changed")
	case entry.PreviousHash != c.Hash:
		return errors.New("it does not follow from the event before, so that event was replaced")
	case entry.Withheld != "" && digest(entry.Withheld) != entry.WithheldDigest:
		return errors.New("its withheld part does not match its digest, so it was changed")
	}
	c.Sequence, c.Hash = entry.Sequence, entry.Hash
	return nil
}

// hash covers the digest of the withheld part rather than the part itself, so
// that a view without it still verifies.
func hash(e *pb.Entry) string {
	sequence := strconv.FormatUint(uint64(e.Sequence), 10)
	return digest("interlock entry 1", e.PreviousHash, e.RunId, sequence,
		timestamp(e), e.Event, e.Payload, e.WithheldDigest)
}

func timestamp(e *pb.Entry) string { return e.Timestamp.AsTime().Format(time.RFC3339Nano) }

// digest hashes each part as its length in decimal, a colon and its bytes.
func digest(parts ...string) string {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	text := (*buffer)[:0]
	for _, part := range parts {
		text = strconv.AppendInt(text, int64(len(part)), 10)
		text = append(text, ':')
		text = append(text, part...)
	}
	*buffer = text
	sum := sha256.Sum256(text)
	return string(hex.AppendEncode(text[:0], sum[:]))
}

// Open decodes the event in an entry.
func Open(entry *pb.Entry) (*pb.Event, error) {
	field := body.Fields().ByName(protoreflect.Name(entry.Event))
	if field == nil {
		return nil, errors.New("this release does not know its kind of event")
	}
	// The decoder's messages quote the text, which may be withheld.
	e := new(pb.Event)
	payload := e.ProtoReflect().Mutable(field).Message().Interface()
	if err := protojson.Unmarshal([]byte(entry.Payload), payload); err != nil {
		return nil, errors.New("this release cannot read its payload")
	}
	if entry.Withheld != "" {
		e.Withheld = new(pb.Withheld)
		if err := protojson.Unmarshal([]byte(entry.Withheld), e.Withheld); err != nil {
			return nil, errors.New("this release cannot read its withheld part")
		}
	}
	return e, nil
}
