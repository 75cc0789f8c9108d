// Package stored is the body of a row of the ledger: a Call, in protobuf, compressed. It knows
// no database.
package stored

//go:generate go -C ../../../.. tool -modfile=tools/buf/go.mod buf generate --template server/internal/ledger/stored/buf.gen.yaml

import (
	_ "embed"
	"errors"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"google.golang.org/protobuf/proto"
)

// dictionaryText is the JSON that most events repeat. A call is too short to compress well by
// itself. No body can be read without this very text, so a better one needs another version.
//
//go:embed dictionary.txt
var dictionaryText []byte

var dictionary = s2.MakeDict(dictionaryText, nil)

const (
	// version is the first byte of a body. The rest is an S2 block.
	version = 1
	// maxCallBytes is far above what a request can leave, and keeps a damaged length
	// from taking all memory.
	maxCallBytes = 512 << 20
)

var (
	errDamaged  = errors.New("the call's body is damaged")
	errTooLarge = errors.New("the call is too large to store")
)

// scratch is memory for a call on its way to or from a body.
type scratch struct{ bytes []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// A Wire is a call in protobuf, which has yet to be compressed.
type Wire []byte

// Marshal does the part of making a body that can fail.
func Marshal(c *Call) (Wire, error) {
	wire, err := proto.Marshal(c)
	if len(wire) > maxCallBytes {
		return nil, errTooLarge
	}
	return wire, err
}

// Body compresses the call. That fills a table of 64 KiB on the stack, so it is faster in a
// goroutine that does many in a row, and finds the table in the processor's cache.
func (w Wire) Body() []byte {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.bytes = dictionary.Encode(s.bytes[:cap(s.bytes)], w)
	return slices.Concat([]byte{version}, s.bytes)
}

// Decode returns the call that a body holds.
func Decode(body []byte) (*Call, error) {
	if len(body) == 0 || body[0] != version {
		return nil, errDamaged
	}
	block := body[1:]
	size, err := s2.DecodedLen(block)
	if err != nil || size > maxCallBytes {
		return nil, errDamaged
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.bytes, err = dictionary.Decode(s.bytes, block)
	if err != nil {
		return nil, errDamaged
	}
	c := new(Call)
	if err := proto.Unmarshal(s.bytes, c); err != nil {
		return nil, errDamaged
	}
	return c, nil
}
