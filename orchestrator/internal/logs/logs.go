// Package logs searches files of plain-text and JSON Lines logs, gzipped or
// not, in memory that does not grow with their size.
//
// It only reads, and only within the paths it is given. It passes no judgement
// on what it finds: a Line is untrusted text until the server has screened it.
package logs

import (
	"context"
	"fmt"
	"io"
	"slices"
)

// A Set is a fixed list of log files. Each search reads them afresh and holds
// nothing open afterwards. It is safe for concurrent use.
type Set struct {
	files    []file
	problems []Problem

	blockBytes, lineBytes int // see blockReader
}

// A Result is the part of the logs that answers one request.
type Result struct {
	Lines    []Line    // by file, then by number
	Matches  int       // all matching lines, returned or not
	LeftOut  int       // how many of those the limit excluded
	Problems []Problem // met while reading, such as a truncated gzip
}

// A Line is one line of a log, made fit to show.
type Line struct {
	ID     string // LOG-, a digest of File, and Number
	File   string // relative to the named folder, with slashes
	Number int    // from 1
	Text   string // valid UTF-8, without the line end; a long line is cut, visibly
	Match  bool   // false if the line is here only as the neighbour of a match
}

// A Problem says why a file, or part of one, was not searched.
type Problem struct{ File, Cause string }

func (p Problem) String() string { return p.File + ": " + p.Cause }

// Problems returns what Open found but could not use.
func (s *Set) Problems() []Problem { return slices.Clone(s.problems) }

// Search returns up to limit lines that hold the keyword, each with the line
// before and after it. If there are more, the files share the limit equally and
// each file's share is spread over its matches.
func (s *Set) Search(ctx context.Context, keyword string, limit int) (Result, error) {
	needle, err := newNeedle(keyword)
	if err != nil {
		return Result{}, err
	}
	var result Result
	files := sample[[]hit]{size: limit}
	search := searcher{needle: needle}
	result.Problems, err = s.read(ctx, func(f file, b *blockReader) {
		hits := search.searchFile(f, b, limit)
		if hits.seen == 0 {
			return
		}
		result.Matches += hits.seen
		wanted := files.offer()
		if wanted {
			files.keep(hits.kept)
		}
	})
	if err != nil {
		return Result{}, err
	}
	result.LeftOut = result.Matches
	for _, hits := range shareLimit(files.kept, limit) {
		result.LeftOut -= len(hits)
		result.Lines = append(result.Lines, merge(hits)...)
	}
	return result, nil
}

// Head returns the first limit lines of the set. With no keyword to tell them
// apart, every line counts towards Matches and none is marked as one.
func (s *Set) Head(ctx context.Context, limit int) (Result, error) {
	var result Result
	problems, err := s.read(ctx, func(f file, b *blockReader) {
		for b.next() {
			result.Matches += b.last - b.first + 1
			rest := b.text
			for n := b.first; n <= b.last && len(result.Lines) < limit; n++ {
				var text []byte
				text, rest = cutLine(rest)
				result.Lines = append(result.Lines, f.line(n, excerpt(text, nil)))
			}
		}
	})
	if err != nil {
		return Result{}, err
	}
	result.LeftOut = result.Matches - len(result.Lines)
	result.Problems = problems
	return result, nil
}

// read visits each file in turn. A file that fails is a Problem and the others
// are still read; only the end of ctx is an error.
func (s *Set) read(ctx context.Context, visit func(file, *blockReader)) ([]Problem, error) {
	var problems []Problem
	b := blockReader{size: s.blockBytes, lineBytes: s.lineBytes}
	for _, f := range s.files {
		err := f.read(func(r io.Reader) error {
			b.reset(ctx, r)
			visit(f, &b)
			if b.overlong > 0 {
				problems = append(problems, s.overlongProblem(f, b.overlong))
			}
			return b.failure()
		})
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			problems = append(problems, Problem{f.name, describeError(err)})
		}
	}
	return problems, nil
}

func (s *Set) overlongProblem(f file, lines int) Problem {
	const format = "only the first %d bytes of a line are searched; lines longer than that: %d"
	return Problem{File: f.name, Cause: fmt.Sprintf(format, s.lineBytes, lines)}
}
