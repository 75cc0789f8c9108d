package ledger

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// A Filter chooses a page of runs. A zero field chooses any.
type Filter struct {
	Pack, StartedBy string
	Revision        string // or how it starts
	Status          pb.RunStatus
	Unfinished      bool
	// The run was active at or after Since, and started before Until.
	Since, Until time.Time

	Now         time.Time // which tells whether a one-call run has expired
	NewestFirst bool
	After       string // the last id of the page before
	Limit       int    // required
}

// chooses is the filter's query, for a run that the index is behind on.
func (f Filter) chooses(r Run) bool {
	return isAnyOr(storableText(f.Pack), r.Pack) &&
		isAnyOr(storableText(f.StartedBy), r.StartedBy) &&
		isAnyOr(f.Status, r.Status) &&
		isAnyOr(f.Unfinished, r.Unfinished) &&
		strings.HasPrefix(r.Revision, f.Revision) &&
		(f.Since.IsZero() || !r.Active.Before(f.Since)) &&
		(f.Until.IsZero() || r.Started.Before(f.Until)) &&
		(f.After == "" || f.compare(r.ID, f.After) > 0)
}

// isAnyOr reports whether a field of a filter is zero, or else has a value.
func isAnyOr[T comparable](field, value T) bool {
	var zero T
	return field == zero || field == value
}

// compare orders the ids of runs as the filter's pages do.
func (f Filter) compare(a, b string) int {
	if f.NewestFirst {
		return strings.Compare(b, a)
	}
	return strings.Compare(a, b)
}

func (f Filter) query(stamp string, limit int) (query string, args []any) {
	columns := strings.Replace(runColumns, "status", statusNow, 1) + ", " + stamp
	where := f.where()
	order := "ASC"
	if f.NewestFirst {
		order = "DESC"
	}
	query = fmt.Sprintf(`SELECT %s FROM runs WHERE %s ORDER BY run_id %s LIMIT %d`,
		columns, where.text, order, limit)
	return query, where.args
}

func (f Filter) where() whereClause {
	w := whereClause{text: "true", args: []any{nanos(f.Now)}} // $1, for statusNow
	if f.Pack != "" {
		w.and("pack =", f.Pack)
	}
	if f.Revision != "" {
		w.and(fmt.Sprintf("substr(revision, 1, %d) =", len(f.Revision)), f.Revision)
	}
	if f.StartedBy != "" {
		w.and("started_by =", f.StartedBy)
	}
	if !f.Since.IsZero() {
		w.and("active >=", nanos(f.Since))
	}
	if !f.Until.IsZero() {
		w.and("started <", nanos(f.Until))
	}
	if f.Unfinished {
		w.text += " AND unfinished"
	}
	switch f.Status {
	case pb.RunStatus_RUN_STATUS_UNSPECIFIED:
	case pb.RunStatus_RUN_STATUS_OPEN, pb.RunStatus_RUN_STATUS_EXPIRED:
		w.and(statusNow+" =", int64(f.Status))
	default:
		w.and("status <> 1 AND status =", int64(f.Status))
	}
	switch {
	case f.After == "":
	case f.NewestFirst:
		w.and("run_id <", f.After)
	default:
		w.and("run_id >", f.After)
	}
	return w
}

type whereClause struct {
	text string
	args []any
}

// and adds a comparison, of which arg is the right side.
func (w *whereClause) and(comparison string, arg any) {
	w.args = append(w.args, arg)
	w.text += " AND " + comparison + " $" + strconv.Itoa(len(w.args))
}
