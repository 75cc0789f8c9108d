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
type scratch struct{ wire, block []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Encode returns the body that holds a call.
func Encode(c *Call) (body []byte, err error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.wire, err = proto.MarshalOptions{}.MarshalAppend(s.wire[:0], c)
	if err != nil {
		return nil, err
	}
	if len(s.wire) > maxCallBytes {
		return nil, errTooLarge
	}
	s.block = dictionary.Encode(s.block[:cap(s.block)], s.wire)
	return slices.Concat([]byte{version}, s.block), nil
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
	s.wire, err = dictionary.Decode(s.wire, block)
	if err != nil {
		return nil, errDamaged
	}
	c := new(Call)
	if err := proto.Unmarshal(s.wire, c); err != nil {
		return nil, errDamaged
	}
	return c, nil
}
