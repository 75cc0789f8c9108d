package ledger

import (
	"context"
	"database/sql"
	"encoding/hex"
	"time"
)

// For each version of a data set, an index has the positions of the first and the last call that
// named it. Once pruning has taken every call from the one to the other, no run needs it.

// A span is a row of dataUsesTable.
type span struct{ first, last int64 }

const widenSpan = `ON CONFLICT (digest) DO UPDATE SET
	first = CASE WHEN excluded.first < data_uses.first THEN excluded.first ELSE data_uses.first END,
	last = CASE WHEN excluded.last > data_uses.last THEN excluded.last ELSE data_uses.last END`

// addDataUses notes the versions that a call's decision names.
func (u *indexUpdate) addDataUses(c call) {
	for _, digest := range c.Decision.GetData() {
		if u.dataUses == nil {
			u.dataUses = map[string]span{}
		}
		s, isKnown := u.dataUses[string(digest)]
		if !isKnown {
			s.first = c.position
		}
		u.dataUses[string(digest)] = span{min(s.first, c.position), max(s.last, c.position)}
	}
}

func (u *indexUpdate) dataUseRows() insertion {
	in := insertion{table: dataUsesTable, onConflict: widenSpan}
	for digest, s := range u.dataUses {
		in.values = append(in.values, hex.EncodeToString([]byte(digest)), s.first, s.last)
	}
	return in
}

// unneeded holds for a version that was last served before $1, and that no indexed call names.
const unneeded = `served < $1 AND NOT EXISTS (SELECT 1 FROM data_uses u
	WHERE u.digest = data_versions.digest
		AND (SELECT min(position) FROM calls WHERE position >= u.first) <= u.last)`

// pruneData removes the versions that no server serves and no run names. Each step asks again,
// since a server may take one up at any time. That server then puts back what is missing.
func (db *DB) pruneData(ctx context.Context, now time.Time) error {
	if err := db.updateIndexes(ctx); err != nil {
		return err
	}
	servedBefore := nanos(now.Add(-servedMargin))
	var digests []string
	const find = `SELECT digest FROM data_versions WHERE ` + unneeded
	if err := forRows(ctx, db.readers, appendTo(&digests), find, servedBefore); err != nil {
		return err
	}
	for _, digest := range digests {
		if err := db.removeVersion(ctx, digest, servedBefore); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) removeVersion(ctx context.Context, digest string, servedBefore int64) error {
	const chosen = `digest IN (SELECT digest FROM data_versions WHERE ` + unneeded + ` AND digest = $2)`
	const removeParts = `DELETE FROM data_parts WHERE ` + chosen + `
		AND part IN (SELECT part FROM data_parts WHERE digest = $2 LIMIT $3)`
	for removed := true; removed; {
		var err error
		removed, err = db.execAndYield(ctx, removeParts, servedBefore, digest, partsAtOnce)
		if err != nil {
			return err
		}
	}
	return db.transact(ctx, func(tx *sql.Tx) error {
		for _, table := range []string{"data_uses", "data_parts", "data_versions"} {
			_, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE `+chosen, servedBefore, digest)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
