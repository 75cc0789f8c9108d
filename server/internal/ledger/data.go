package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"time"

	"github.com/klauspost/compress/s2"
)

// A version of a data set is a row that says how many parts it has, and a row for each part.
// Those are written a few at a time, by any number of servers at once, so it is there once all are.

const (
	// partBytes is the text in each part but the last. Servers finish one another's uploads,
	// so it must never change.
	partBytes = 1 << 20
	// partsAtOnce bounds how long a transaction holds up decisions.
	partsAtOnce = 4
	// servedInterval is how old a version's served time gets before PutData renews it.
	servedInterval = 10 * time.Minute
	// servedMargin is how long past that time pruning takes a version to be served still.
	servedMargin = 24 * time.Hour
)

var (
	// ErrNoData means that the ledger lacks a version of a data set, or a part of it.
	ErrNoData = errors.New("it is not in the ledger")
	// ErrDataDamaged means that what the ledger has of a version does not have its digest.
	ErrDataDamaged = errors.New("its stored text does not have that digest")
)

// PutData implements Store.
func (db *DB) PutData(ctx context.Context, digest, text string, now time.Time) error {
	v, err := readVersion(ctx, db.query, digest)
	if err != nil {
		return err
	}
	parts := (len(text) + partBytes - 1) / partBytes
	if v.parts == 0 || now.Sub(v.served) >= servedInterval {
		// From here on, pruning leaves it alone. Until then it may have taken parts.
		const serve = `INSERT INTO data_versions VALUES ($1, $2, $3)
			ON CONFLICT (digest) DO UPDATE SET served = excluded.served`
		if _, err := db.exec(ctx, serve, digest, parts, nanos(now)); err != nil {
			return err
		}
	} else if v.isWhole() {
		return nil
	}
	return db.putMissingParts(ctx, digest, text, parts)
}

// A version is a row of dataVersionsTable, and how many of its parts are there.
type version struct {
	parts, stored int
	served        time.Time
}

func (v version) isWhole() bool { return v.parts > 0 && v.stored == v.parts }

func readVersion(ctx context.Context, query queryFunc, digest string) (v version, err error) {
	const find = `SELECT parts, served, (SELECT count(*) FROM data_parts WHERE digest = $1)
		FROM data_versions WHERE digest = $1`
	err = query(ctx, into(&v.parts, storedTime{&v.served}, &v.stored), find, digest)
	return v, err
}

func (db *DB) putMissingParts(ctx context.Context, digest, text string, parts int) error {
	stored := map[int]bool{}
	err := db.query(ctx, func(rows *sql.Rows) error {
		var part int
		err := rows.Scan(&part)
		stored[part] = true
		return err
	}, `SELECT part FROM data_parts WHERE digest = $1`, digest)
	if err != nil {
		return err
	}
	in := insertion{table: dataPartsTable, onConflict: keepFirst}
	for part := range parts {
		if !stored[part] {
			plain := text[part*partBytes : min((part+1)*partBytes, len(text))]
			in.values = append(in.values, digest, int64(part), s2.EncodeBetter(nil, []byte(plain)))
		}
		isLast := part == parts-1
		if in.rows() == 0 || in.rows() < partsAtOnce && !isLast {
			continue
		}
		began := time.Now()
		if err := db.insertAlone(ctx, in); err != nil {
			return err
		}
		in.values = nil
		if !isLast {
			yield(began)
		}
	}
	return nil
}

func (db *DB) insertAlone(ctx context.Context, in insertion) error {
	ctx, cancel := db.engine.withTimeout(ctx)
	defer cancel()
	return db.transact(ctx, func(tx *sql.Tx) error { return db.insertAll(ctx, tx, in) })
}

// Data implements Store.
func (db *DB) Data(ctx context.Context, digest string, each func(part []byte) error) error {
	return readData(ctx, db.query, digest, each)
}

// CheckData returns ErrNoData or ErrDataDamaged unless the ledger has a version intact.
func (s *Snapshot) CheckData(ctx context.Context, digest string) error {
	if s.version == 1 {
		return ErrNoData
	}
	return readData(ctx, s.query, digest, func([]byte) error { return nil })
}

// readData holds no connection while each is at work, however slow its reader is.
func readData(ctx context.Context, query queryFunc, digest string, each func([]byte) error) error {
	v, err := readVersion(ctx, query, digest)
	if err != nil {
		return err
	}
	if !v.isWhole() {
		return ErrNoData
	}
	sum := sha256.New()
	for part := range v.parts {
		plain, err := readPart(ctx, query, digest, part)
		if err != nil {
			return err
		}
		sum.Write(plain)
		if part == v.parts-1 && hex.EncodeToString(sum.Sum(nil)) != digest {
			return ErrDataDamaged
		}
		if err := each(plain); err != nil {
			return err
		}
	}
	return nil
}

func readPart(ctx context.Context, query queryFunc, digest string, part int) ([]byte, error) {
	const find = `SELECT body FROM data_parts WHERE digest = $1 AND part = $2`
	var body []byte
	if err := query(ctx, into(&body), find, digest, part); err != nil {
		return nil, err
	}
	if body == nil { // it is being pruned
		return nil, ErrNoData
	}
	if size, err := s2.DecodedLen(body); err != nil || size > partBytes {
		return nil, ErrDataDamaged
	}
	plain, err := s2.Decode(nil, body)
	if err != nil {
		return nil, ErrDataDamaged
	}
	return plain, nil
}
