package ledger

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

// A RunKey is a caller's own name for a conversation, which has one run at a time.
type RunKey struct {
	Pack, Caller string
	Test         bool
	Key          string
}

// key is unambiguous, since no name of a pack or a caller has a zero byte.
func (k RunKey) key() []byte {
	return []byte(strings.Join([]string{k.Pack, k.Caller, strconv.FormatBool(k.Test), k.Key}, "\x00"))
}

// A LastRun is the latest run under a key. The zero value is that of a key that has had none.
type LastRun struct {
	ID     string
	Legacy *pb.Legacy
}

// Equal reports whether two are the same run, with the same legacy.
func (l LastRun) Equal(other LastRun) bool {
	return l.ID == other.ID && proto.Equal(l.Legacy, other.Legacy)
}

// A KeyUpdate is what an append does to its run's key. A run's first append takes the key. A
// later one changes the legacy, unless the key has gone to another run.
type KeyUpdate struct {
	RunKey
	// After is the key's last run as a first append found it. If that has changed, it conflicts.
	After LastRun
	// Legacy is that of the append's own run.
	Legacy *pb.Legacy
}

var errKeyDamaged = errors.New("the stored state of a run's key is damaged")

func decodeLastRun(runID string, legacy []byte) (LastRun, error) {
	last := LastRun{ID: runID, Legacy: new(pb.Legacy)}
	err := proto.Unmarshal(legacy, last.Legacy)
	if err != nil || last.Legacy.Status == pb.RunStatus_RUN_STATUS_UNSPECIFIED {
		return LastRun{}, errKeyDamaged
	}
	return last, nil
}

// LastRun implements Store.
func (db *DB) LastRun(ctx context.Context, k RunKey) (last LastRun, err error) {
	err = db.lookUp(ctx, func(rows *sql.Rows) error {
		var runID string
		var legacy []byte
		if err := rows.Scan(&runID, &legacy); err != nil {
			return err
		}
		last, err = decodeLastRun(runID, legacy)
		return err
	}, `SELECT run_id, legacy FROM run_keys WHERE key = $1`, k.key())
	return last, err
}

// restricts reports whether a legacy must outlive its run, or pruning would lift a restriction.
// Whatever an inheritance holds besides the run's id counts.
func restricts(legacy *pb.Legacy) bool {
	onlyID := &pb.Inheritance{RunId: legacy.GetInheritance().GetRunId()}
	leavesSomething := legacy.Inheritance != nil && !proto.Equal(legacy.Inheritance, onlyID)
	return leavesSomething || legacy.Status == pb.RunStatus_RUN_STATUS_CANCELLED
}
