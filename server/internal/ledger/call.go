package ledger

import (
	"database/sql"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger/stored"
)

// A callRow is an append as the table of calls takes it, but for its position.
type callRow struct {
	runID              string
	first, last        int64 // sequences
	previousHash, hash []byte
	request            []byte // nil if it has no answer
	content            *stored.Call
	wire               stored.Wire // of content; the writer compresses a whole batch
}

// newCallRow encodes consecutive entries of a run, with what goes into their body besides.
func newCallRow(entries []*pb.Entry, a *Answer, run *stored.Run, d *Decision) (callRow, error) {
	body := &stored.Call{Entries: make([]*stored.Entry, len(entries)), Run: run, Decision: d}
	for i, e := range entries {
		body.Entries[i] = &stored.Entry{
			PreviousHash:   fromHex(e.PreviousHash),
			Time:           nanos(e.Timestamp.AsTime()),
			Event:          e.Event,
			Payload:        e.Payload,
			Withheld:       e.Withheld,
			WithheldDigest: fromHex(e.WithheldDigest),
			Hash:           fromHex(e.Hash),
		}
	}
	last := len(entries) - 1
	row := callRow{
		runID:        entries[0].RunId,
		first:        int64(entries[0].Sequence),
		last:         int64(entries[last].Sequence),
		previousHash: body.Entries[0].PreviousHash,
		hash:         body.Entries[last].Hash,
		content:      body,
	}
	if a != nil {
		row.request = requestKey(a.Caller, a.RequestID)
		body.Answer = &stored.Answer{Digest: a.Digest, Sealed: a.Sealed, Plain: a.Plain}
	}
	var err error
	row.wire, err = stored.Marshal(body)
	return row, err
}

// entries is how many positions the row takes.
func (r callRow) entries() int64 { return r.last - r.first + 1 }

// appendValues adds the row's values for callsTable to a list.
func (r callRow) appendValues(values []any, position int64) []any {
	var request any // null, which the index of requests leaves out
	if r.request != nil {
		request = r.request
	}
	return append(values, position, r.runID, r.first, r.last, r.hash, request, r.wire.Body())
}

// requestKey is unambiguous, since no caller's name has a zero byte.
func requestKey(caller, requestID string) []byte { return []byte(caller + "\x00" + requestID) }

// fromHex keeps text that is no hash as it is. That reads back as other text, so an entry
// that did not verify still does not.
func fromHex(text string) []byte {
	binary, err := hex.DecodeString(text)
	if err != nil || strings.ToLower(text) != text {
		return []byte(text)
	}
	return blob(binary)
}

// A call is a row of the table of calls, as it was read.
type call struct {
	*stored.Call
	position int64
	runID    string
	first    int64
}

// callColumns are what scanCall reads.
const callColumns = `position, run_id, first_sequence, last_sequence, body`

// scanCall reads a row that has callColumns, and then any more.
func scanCall(rows *sql.Rows, more ...any) (call, error) {
	var c call
	var last int64
	var body sql.RawBytes
	values := append([]any{&c.position, &c.runID, &c.first, &last, &body}, more...)
	if err := rows.Scan(values...); err != nil {
		return call{}, err
	}
	c.Call = decodeBody(body, last-c.first+1)
	return c, nil
}

const (
	// DamagedEvent is the Event of an entry whose stored bytes cannot be read.
	DamagedEvent = "damaged"
	// maxDamaged bounds the entries that a damaged row can claim to have held.
	maxDamaged = 1000
)

// decodeBody gives a damaged body entries that do not verify. So it breaks its own run's chain,
// as any other change would, and holds up no reader of other runs.
func decodeBody(body []byte, entries int64) *stored.Call {
	c, err := stored.Decode(body)
	if err == nil && entries > 0 && int64(len(c.Entries)) == entries {
		return c
	}
	damaged := []*stored.Entry{{Event: DamagedEvent, Payload: "{}"}}
	return &stored.Call{Entries: slices.Repeat(damaged, int(min(max(entries, 1), maxDamaged)))}
}

// entry returns the call's entry at an index.
func (c call) entry(i int) *pb.Entry {
	e := c.Entries[i]
	return &pb.Entry{
		RunId:          c.runID,
		Sequence:       uint32(c.first) + uint32(i),
		Timestamp:      timestamppb.New(time.Unix(0, e.Time)),
		Event:          e.Event,
		Payload:        e.Payload,
		Withheld:       e.Withheld,
		WithheldDigest: hex.EncodeToString(e.WithheldDigest),
		PreviousHash:   hex.EncodeToString(e.PreviousHash),
		Hash:           hex.EncodeToString(e.Hash),
	}
}

// positionOf returns the position of the call's entry at an index.
func (c call) positionOf(i int) int64 { return c.position - int64(len(c.Entries)-1-i) }
