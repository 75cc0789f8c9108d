// Package footprint estimates the memory that values take once they are decoded,
// without decoding them, and bounds how much of it is in use at once. A value of
// two bytes takes forty times that, so a limit on bytes alone bounds little.
//
// An estimate leaves out the text of strings and keys, which is no larger decoded
// than encoded.
package footprint

// Limit bounds the estimate for one request. It has room for a list of 600,000
// numbers, or for 10,000 items of evidence of 40 fields each.
const Limit = 48 << 20

// TooManyValues is what a caller is told of a request that is past Limit.
const TooManyValues = "the request holds too many small values: " +
	"decoded, they would take over 48 MiB; " +
	"send fewer at a time, or send them as one string"

// What the parts of a google.protobuf.Value take on a 64-bit machine, in bytes.
const (
	valueBytes  = 80   // a Value, its kind, and the pointer to it
	listBytes   = 64   // a ListValue
	objectBytes = 96   // a Struct and its empty map
	slotsBytes  = 208  // the slots that a map gets with its first key
	keyBytes    = 32   // a key's share of the slots of a larger map
	levelBytes  = 1024 // a decoder's stack, for each level of nesting
)

// maxDepth is deeper than the decoders go. They give up there, so what follows
// takes no memory.
const maxDepth = 12_000
