package web

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	"example.com/interlock/server/internal/footprint"
)

const (
	// A body is read in parts. The first is free, and most bodies have no other.
	partBytes = 32 << 10
	// bodyCopies is how often the text of a body is in memory on its way to the server.
	bodyCopies = 4
)

// A Reserve holds memory for a part of a request's body until release is called.
// It does not wait. Its error is a gRPC status, for a sender who is unknown or
// who holds too much already.
type Reserve func(r *http.Request, bytes int) (release func(), err error)

// A BodyReader reads the bodies of requests, within bounds on the memory that they
// take while they arrive and once they are decoded.
type BodyReader struct {
	budget       *footprint.Budget
	calls, forms Reserve
	sender       func(*http.Request) string
}

// NewBodyReader returns a reader that reserves memory for the API's calls and for
// the console's forms with these functions. sender names who makes a call, or
// returns "" for a stranger, as which every form counts.
func NewBodyReader(calls, forms Reserve, sender func(*http.Request) string) *BodyReader {
	return &BodyReader{budget: footprint.NewBudget(), calls: calls, forms: forms, sender: sender}
}

// A tooLarge is the error of a body that is past a limit.
type tooLarge string

func (e tooLarge) Error() string { return string(e) }

// IsTooLarge reports whether err is that of a body which is past a limit.
func IsTooLarge(err error) bool {
	_, large := errors.AsType[tooLarge](err)
	return large
}

var (
	errTooManyValues = tooLarge(footprint.TooManyValues)
	errCutShort      = errors.New("the body did not arrive whole")
)

// An upload is the part of a body that has arrived.
type upload struct {
	parts    [][]byte
	size     int
	releases []func()
}

// receive reads a body of up to limit bytes, and shows each part to check. Call
// discard afterwards, whatever it returns.
func (u *upload) receive(
	w http.ResponseWriter, r *http.Request,
	limit int, reserve Reserve, check func(part []byte) error,
) error {
	body := http.MaxBytesReader(w, r.Body, int64(limit))
	refusal, readErr := u.readParts(body, r, reserve, check)
	if refusal != nil {
		u.discard()
		// Many clients read no answer until they have sent everything.
		_, readErr = io.Copy(io.Discard, body)
	}
	if _, long := errors.AsType[*http.MaxBytesError](readErr); long {
		return tooLarge(fmt.Sprintf("the body is past the limit of %d bytes", limit))
	}
	if readErr != nil {
		return errCutShort
	}
	return refusal
}

// readParts keeps the parts of body until it ends, fails, or has a part that is refused.
func (u *upload) readParts(
	body io.Reader, r *http.Request, reserve Reserve, check func(part []byte) error,
) (refusal, readErr error) {
	for {
		part, readErr := io.ReadAll(io.LimitReader(body, partBytes))
		if err := check(part); err != nil {
			return err, readErr
		}
		if err := u.keep(r, part, reserve); err != nil {
			return err, readErr
		}
		if readErr != nil || len(part) < partBytes {
			return nil, readErr
		}
	}
}

func (u *upload) keep(r *http.Request, part []byte, reserve Reserve) error {
	if len(u.parts) > 0 {
		release, err := reserve(r, len(part))
		if err != nil {
			return err
		}
		u.releases = append(u.releases, release)
	}
	u.parts = append(u.parts, part)
	u.size += len(part)
	return nil
}

func (u *upload) discard() {
	for _, release := range u.releases {
		release()
	}
	*u = upload{}
}

// ReadJSON returns the body of a call, with no byte-order mark, once it is its turn to be
// decoded. Call endTurn when the decoded request and its reply are no longer needed.
func (br *BodyReader) ReadJSON(
	w http.ResponseWriter, r *http.Request, limit int,
) (body []byte, endTurn func(), err error) {
	var u upload
	defer u.discard()
	var values footprint.JSON
	err = u.receive(w, r, limit, br.calls, func(part []byte) error {
		values.Add(part)
		if values.Bytes() > footprint.Limit {
			return errTooManyValues
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	size := values.Bytes() + bodyCopies*u.size
	sender := ""
	if footprint.NeedsTurn(size) { // to look up a token can take a read of the ledger
		sender = br.sender(r)
	}
	endTurn, err = br.budget.Take(r.Context(), sender, size)
	if err != nil {
		return nil, nil, err
	}
	return bytes.TrimPrefix(bytes.Join(u.parts, nil), []byte("\ufeff")), endTurn, nil
}

// A turnWriter ends a request's turn when its reply is ready, so that a client
// which is slow to read keeps nobody waiting.
type turnWriter struct {
	http.ResponseWriter
	endTurn func()
}

func (w turnWriter) Write(data []byte) (int, error) {
	w.endTurn()
	return w.ResponseWriter.Write(data)
}

func (w turnWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
