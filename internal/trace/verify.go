package trace

import (
	"crypto/ed25519"
	"fmt"
	"io"
)

// Damage is the first sign that an export is not as its server wrote it.
type Damage struct {
	File     string
	Line     int
	Sequence uint32
	Cause    string
}

func (d *Damage) Error() string {
	return fmt.Sprintf("%s:%d: event %d: %s", d.File, d.Line, d.Sequence, d.Cause)
}

// damageAt returns the damage that a well-formed line shows.
func damageAt(file string, line Line, cause string) *Damage {
	return &Damage{File: file, Line: line.Number, Sequence: line.Sequence, Cause: cause}
}

// readChain is Read that also checks the hash chain, and that the export ends with
// its signed line. It ends with a *Damage at the first sign to the contrary.
func readChain(file string, r io.Reader) Lines {
	return func(yield func(Line, error) bool) {
		var chain Chain
		var last Line
		for line, err := range Read(file, r) {
			if err != nil {
				yield(line, err)
				return
			}
			if chain.RunID == "" {
				chain.RunID = line.RunId
			}
			if err := chain.Follow(line.Entry); err != nil {
				yield(line, damageAt(file, line, err.Error()))
				return
			}
			if last.Signature != nil {
				yield(line, damageAt(file, line, "it comes after the signed end of the export"))
				return
			}
			last = line
			if !yield(line, nil) {
				return
			}
		}
		if last.Signature == nil {
			yield(last, damageAt(file, last, "it is the last and has no signature, "+
				"so the export is cut short or its signature was removed"))
		}
	}
}

// Whole yields the entries of an export. It checks all that Verify does, except
// whose the signature is.
func Whole(file string, r io.Reader) Entries { return readChain(file, r).Entries() }

// Verify checks an export's chain and its signature. It returns the last line, and the
// index of the key that signed it. The keys are asked for only once the chain holds.
func Verify(
	file string, r io.Reader, keys func() ([]ed25519.PublicKey, error),
) (last Line, signer int, err error) {
	for line, err := range readChain(file, r) {
		if err != nil {
			return Line{}, 0, err
		}
		last = line
	}
	trusted, err := keys()
	if err != nil {
		return Line{}, 0, err
	}
	for i, public := range trusted {
		if ed25519.Verify(public, signedText(last.Entry), last.Signature) {
			return last, i, nil
		}
	}
	return Line{}, 0, damageAt(file, last, "its signature does not match any key in the key file, "+
		"so the export was changed, or comes from another server or another key")
}
