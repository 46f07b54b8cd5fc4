package history

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/klauspost/compress/snappy"

	"github.com/oa/oa/internal/store"
)

// Turn returns the id of the turn that began last. Later turns have higher ids.
func (c *Conversation) Turn() int64 { return c.turn }

// Log adds lines to the record of what a turn showed. Any goroutine may call it.
func (s *Store) Log(turn int64, lines []byte) error {
	return s.db.Exec(store.Committed, `INSERT INTO events (turn, lines) VALUES (?, ?)`, turn, snappy.Encode(nil, lines))
}

// A TurnLog is what one turn showed.
type TurnLog struct {
	Turn    int64
	Started time.Time
	// Lines is empty once they have been pruned.
	Lines []byte
	// InUse is set for a turn on the branch in use. Messages counts its messages
	// on that branch, which are fewer than all if the branch forks off within it.
	InUse    bool
	Messages int
}

// LastTurn returns the id of a conversation's newest turn.
func (s *Store) LastTurn(id string) (turn int64, err error) {
	err = s.db.Each(func(rows *sql.Rows) error { return rows.Scan(&turn) }, `SELECT ifnull(max(id), 0) FROM turns WHERE session = ?`, id)
	return turn, err
}

// Logs returns a conversation's turns up to last, oldest first, on all branches.
func (s *Store) Logs(id string, last int64) ([]TurnLog, error) {
	var logs []TurnLog
	err := s.db.Each(func(rows *sql.Rows) error {
		var turn, started int64
		var packed sql.RawBytes
		if err := rows.Scan(&turn, &started, &packed); err != nil {
			return err
		}
		lines, err := snappy.Decode(nil, packed)
		if err != nil {
			return fmt.Errorf("the events of conversation %s are damaged: %w", id, err)
		}
		if len(logs) == 0 || logs[len(logs)-1].Turn != turn {
			logs = append(logs, TurnLog{Turn: turn, Started: time.UnixMilli(started)})
		}
		logs[len(logs)-1].Lines = append(logs[len(logs)-1].Lines, lines...)
		return nil
	}, `SELECT turn, started, lines FROM turns t JOIN events e ON e.turn = t.id WHERE session = ? AND t.id <= ? ORDER BY t.id, e.id`, id, last)
	if err != nil {
		return nil, err
	}
	messages := map[int64]int{}
	err = s.db.Each(func(rows *sql.Rows) error {
		var turn int64
		var count int
		err := rows.Scan(&turn, &count)
		messages[turn] += count
		return err
	}, withChain+`SELECT turn, sum(body ->> 'kind' = ?2) FROM entries JOIN chain USING (id) GROUP BY turn
		UNION ALL SELECT turn, count(*) FROM inbox WHERE session = ?1 GROUP BY turn`, id, Said)
	for i, log := range logs {
		count, inUse := messages[log.Turn]
		logs[i].InUse, logs[i].Messages = inUse || log.Turn == last, count
	}
	return logs, err
}
