// Package requestid makes the ids under which calls can be sent again. Clients import
// it, so it uses only the standard library.
package requestid

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"time"
)

// New returns a UUIDv7 as 32 hex digits: the time in milliseconds, then 74 random bits.
//
// The time puts new ids side by side in the ledger's index, where random ones would
// each dirty a page. The random bits keep apart agents that share one identity.
func New() string {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], uint64(time.Now().UnixMilli())<<16)
	_, _ = rand.Read(id[6:])  // it never fails
	id[6] = 0x70 | id[6]&0x0f // the version
	id[8] = 0x80 | id[8]&0x3f // the variant
	return hex.EncodeToString(id[:])
}
