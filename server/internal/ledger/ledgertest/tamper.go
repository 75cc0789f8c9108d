package ledgertest

import (
	"database/sql"
	"errors"

	"example.com/interlock/server/internal/ledger/stored"
)

// Tamper has change rewrite each call in a SQLite ledger, as someone could who can write the file.
func Tamper(path string, change func(*stored.Call)) (err error) {
	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(60000)")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	calls, err := readCalls(db)
	if err != nil {
		return err
	}
	for position, c := range calls {
		change(c)
		wire, err := stored.Marshal(c)
		if err != nil {
			return err
		}
		_, err = db.Exec(`UPDATE calls SET body = ? WHERE position = ?`, wire.Body(), position)
		if err != nil {
			return err
		}
	}
	return nil
}

// Calls returns each call in a SQLite ledger, by position. A search of the file's bytes cannot
// tell what it holds, since calls are compressed.
func Calls(path string) (_ map[int64]*stored.Call, err error) {
	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(60000)")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	return readCalls(db)
}

func readCalls(db *sql.DB) (map[int64]*stored.Call, error) {
	rows, err := db.Query(`SELECT position, body FROM calls`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	calls := map[int64]*stored.Call{}
	for rows.Next() {
		var position int64
		var body []byte
		if err := rows.Scan(&position, &body); err != nil {
			return nil, err
		}
		calls[position], err = stored.Decode(body)
		if err != nil {
			return nil, err
		}
	}
	return calls, rows.Err()
}
