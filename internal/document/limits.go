package document

import (
	"fmt"

	"github.com/goccy/go-yaml/token"
)

// The limits of a YAML or JSON document. They keep the cost of reading it, and of
// whatever is done with its value, in step with the size of its file.
const (
	maxNesting = 256    // with aliases written out
	maxKeys    = 10_000 // of a mapping without braces, which the parser reads in quadratic time

	// maxAliasBytes bounds what aliases add to a file. A value counts as its text
	// and valueBytes more.
	maxAliasBytes = 2 << 20
	valueBytes    = 16

	// The parser keeps the path to each value as a string of its own. Together they
	// may take pathBytes, and pathBytesPerByte for each byte of the file.
	pathBytes        = 16 << 20
	pathBytesPerByte = 16
)

func tooDeep(at Position) Error {
	return Error{at, fmt.Sprintf("nested more than %d deep", maxNesting), "flatten the structure"}
}

func tooMuchAliased(at Position, alias string) Error {
	return Error{
		Position: at,
		Message: fmt.Sprintf("with *%s, aliases expand the file by more than the limit of %d MiB",
			alias, maxAliasBytes>>20),
		Hint: "an alias counts as a copy of its anchor, and of the aliases inside that; " +
			"use fewer, or smaller ones",
	}
}

// checkShape spares the parser a file on which it would spend too much time or memory.
func (b *builder) checkShape(tokens token.Tokens) error {
	if b.unlimited {
		return nil
	}
	var open outline
	paths := 0
	for _, t := range tokens {
		open.read(t)
		paths += open.top().path
		switch {
		case len(open) > maxNesting:
			return Errors{tooDeep(b.position(t))}
		case open.top().keys > maxKeys:
			message := fmt.Sprintf("a mapping has more than %d keys", maxKeys)
			return errorAt(b.position(t), message, "split it up")
		case paths > pathBytes+pathBytesPerByte*len(b.text):
			return errorAt(b.position(t), "too many values lie under keys this long or this deep",
				"shorten the keys, or flatten the structure")
		}
	}
	return nil
}
