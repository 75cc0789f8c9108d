package ledger

import (
	"cmp"
	"errors"
	"net"
	"strconv"

	"github.com/jackc/pgx/v5"
)

// parsePostgres does not pass on the driver's error, which quotes the URL and
// cannot always tell which part of a malformed one is the password.
func parsePostgres(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, errors.New("the PostgreSQL URL is malformed, " +
			"or names a file that cannot be read\n" +
			"hint: write it like postgres://USER@HOST:5432/DATABASE?sslmode=verify-full, " +
			"with the password in $PGPASSWORD or percent-encoded")
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "interlock"
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, lockWait)
	return config, nil
}

// PostgresName returns what may be shown of a PostgreSQL URL.
func PostgresName(url string) string {
	config, err := parsePostgres(url)
	if err != nil {
		return "postgres://"
	}
	address := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	return "postgres://" + address + "/" + config.Database
}
