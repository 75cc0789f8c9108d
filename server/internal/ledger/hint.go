package ledger

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// PostgreSQL's codes for a prepared statement that is there already, or is not.
const (
	duplicateStatement = "42P05"
	unknownStatement   = "26000"
)

// WithHint adds to an error of a store how to mend it, where that is known.
func WithHint(err error) error {
	if hint := hintFor(err); hint != "" {
		return fmt.Errorf("%w\nhint: %s", err, hint)
	}
	return err
}

func hintFor(err error) string {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	_, unreached := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case refused && (refusal.Code == duplicateStatement || refusal.Code == unknownStatement):
		return "behind a pooler that keeps no prepared statements, " +
			"add default_query_exec_mode=cache_describe to the URL"
	case refused && strings.HasPrefix(refusal.Message, "unsupported startup parameter"):
		return "PgBouncer does not pass it on: take it out of the URL, and use ALTER ROLE ... SET"
	case unreached:
		return "check that PostgreSQL is running, that the database exists, " +
			"and the user and password"
	case errors.Is(err, errWarned) || pgconn.Timeout(err):
		return "check that PostgreSQL answers, and that any synchronous standby is connected"
	}
	return ""
}
