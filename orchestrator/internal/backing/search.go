package backing

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/interlock/orchestrator/internal/logs"
)

const tooManyMatches = "%d of %d matches were left out; search for something narrower"

// A Search finds a keyword in a list of records, whatever its case and the space
// around it, and returns each match with the records beside it.
type Search struct {
	Records []any
	Keyword string // a template
}

// Call implements Backing.
func (s Search) Call(_ context.Context, values Values) (Result, error) {
	keyword := strings.ToLower(strings.TrimSpace(values.Fill(s.Keyword)))
	if keyword == "" {
		return Result{}, errors.New("the keyword is blank")
	}
	var result Result
	matches := 0
	taken := 0 // no record before this index is added again
	for i, record := range s.Records {
		if !containsKeyword(record, keyword) {
			continue
		}
		matches++
		if matches > maxMatches {
			continue
		}
		start := max(i-1, taken)
		end := min(i+2, len(s.Records))
		result.Records = append(result.Records, s.Records[start:end]...)
		taken = end
	}
	if matches > maxMatches {
		result.addNote(tooManyMatches, matches-maxMatches, matches)
	}
	return result, nil
}

// All implements Backing.
func (s Search) All(context.Context) (Result, error) {
	return Result{Records: slices.Clone(s.Records)}.limitedTo(maxAll), nil
}

// containsKeyword looks in every field but the id, which names a record and says nothing.
func containsKeyword(record any, keyword string) bool {
	fields, ok := record.(map[string]any)
	if !ok {
		return strings.Contains(strings.ToLower(Text(record)), keyword)
	}
	for name, v := range fields {
		if name != "id" && containsKeyword(v, keyword) {
			return true
		}
	}
	return false
}

// Files is Search on files of logs. A record has an id, text, file and line.
type Files struct {
	Logs    *logs.Set
	Keyword string // a template
	// OnProblem is told of each file that could not be read to its end.
	OnProblem func(logs.Problem)
}

// Call implements Backing.
func (f Files) Call(ctx context.Context, values Values) (Result, error) {
	found, err := f.Logs.Search(ctx, values.Fill(f.Keyword), maxMatches)
	return f.result(found, tooManyMatches), err
}

// All implements Backing.
func (f Files) All(ctx context.Context) (Result, error) {
	found, err := f.Logs.Head(ctx, maxAll)
	return f.result(found, "%d of %d lines were left out"), err
}

func (f Files) result(found logs.Result, leftOutFormat string) Result {
	var result Result
	for _, line := range found.Lines {
		result.Records = append(result.Records, map[string]any{
			"id":   line.ID,
			"text": line.Text,
			"file": line.File,
			"line": line.Number,
		})
	}
	if found.LeftOut > 0 {
		result.addNote(leftOutFormat, found.LeftOut, found.Matches)
	}
	for _, problem := range found.Problems {
		f.OnProblem(problem)
	}
	// Only a count, because a name that the screen flags would take the note with it.
	if n := len(f.Logs.Problems()) + len(found.Problems); n > 0 {
		result.addNote("files that could not be searched in full: %d", n)
	}
	return result
}
