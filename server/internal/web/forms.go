package web

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"

	"google.golang.org/grpc/status"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/footprint"
)

// formGrowth is about what a byte of the densest JSON takes once it is decoded.
const formGrowth = 100

// Forms bounds the forms that are posted to next, whose fields may hold JSON. For
// one that is refused, next gets a body that fails with the reason, to show in
// its own way.
func (br *BodyReader) Forms(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			next.ServeHTTP(w, r)
			return
		}
		form, endTurn, err := br.readForm(w, r)
		if err != nil {
			r.Body = failedBody{errors.New(status.Convert(err).Message())}
			next.ServeHTTP(w, r)
			return
		}
		defer endTurn()
		r.Body = io.NopCloser(bytes.NewReader(form))
		next.ServeHTTP(turnWriter{w, endTurn}, r)
	})
}

// readForm is ReadJSON for a form. To look into one takes memory too, so its turn
// is for the most that a form of its size is likely to take.
func (br *BodyReader) readForm(
	w http.ResponseWriter, r *http.Request,
) (form []byte, endTurn func(), err error) {
	var u upload
	defer u.discard()
	err = u.receive(w, r, pb.MaxRequestBytes, br.forms, func([]byte) error { return nil })
	if err != nil {
		return nil, nil, err
	}
	// Anyone may post a form, and must not be able to order a collection with it.
	endTurn, err = br.budget.Take(r.Context(), "", min(formGrowth*u.size, footprint.Large))
	if err != nil {
		return nil, nil, err
	}
	form = bytes.Join(u.parts, nil)
	if valuesOf(form) > footprint.Limit {
		endTurn()
		return nil, nil, errTooManyValues
	}
	return form, endTurn, nil
}

// valuesOf estimates a form as if each field were JSON.
func valuesOf(form []byte) (bytes int) {
	fields, _ := url.ParseQuery(string(form)) // the console reports a fault
	for _, texts := range fields {
		for _, text := range texts {
			bytes += footprint.OfJSON(text)
		}
	}
	return bytes
}

type failedBody struct{ err error }

func (b failedBody) Read([]byte) (int, error) { return 0, b.err }
func (failedBody) Close() error               { return nil }
