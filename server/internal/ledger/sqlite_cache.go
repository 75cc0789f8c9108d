package ledger

import (
	"context"
	"database/sql/driver"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// cachedStatements is well above the number that the ledger uses all the time.
const cachedStatements = 128

// A cachingConnector's connections compile each statement once, as PostgreSQL's
// driver does by itself. Most of the ledger's cost more to compile than to run.
type cachingConnector struct{ driver.Connector }

type (
	sqliteConn interface {
		driver.Conn
		driver.ConnBeginTx
		driver.ConnPrepareContext
		driver.SessionResetter
		driver.Validator
	}
	sqliteStmt interface {
		driver.Stmt
		driver.StmtExecContext
		driver.StmtQueryContext
	}
)

type cachingConn struct {
	sqliteConn
	statements *simplelru.LRU[string, sqliteStmt]
}

func (c cachingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	onEvict := func(_ string, s sqliteStmt) { _ = s.Close() }
	statements, _ := simplelru.NewLRU(cachedStatements, onEvict) // fails only for a size below 1
	return cachingConn{conn.(sqliteConn), statements}, nil
}

func (c cachingConn) statement(ctx context.Context, text string) (sqliteStmt, error) {
	if s, ok := c.statements.Get(text); ok {
		return s, nil
	}
	s, err := c.PrepareContext(ctx, text)
	if err != nil {
		return nil, err
	}
	c.statements.Add(text, s.(sqliteStmt))
	return s.(sqliteStmt), nil
}

func (c cachingConn) ExecContext(
	ctx context.Context, text string, args []driver.NamedValue,
) (driver.Result, error) {
	s, err := c.statement(ctx, text)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(ctx, args)
}

// QueryContext must not be given the text of rows that are still open.
func (c cachingConn) QueryContext(
	ctx context.Context, text string, args []driver.NamedValue,
) (driver.Rows, error) {
	s, err := c.statement(ctx, text)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(ctx, args)
}

func (c cachingConn) Close() error {
	c.statements.Purge()
	return c.sqliteConn.Close()
}
