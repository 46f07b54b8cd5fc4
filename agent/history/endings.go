package history

import (
	"database/sql"
	"strings"
)

// An Ending says how a turn ended. The zero value stands for an entry at which none did.
type Ending struct {
	Status   Status
	Planning bool
}

// Endings holds them by the id of each turn's last entry.
type Endings map[int64]Ending

// Broken reports whether the work was broken off, by a stop, a limit, a failure or a crash.
func (e Ending) Broken() bool { return e.Status != "" && e.Status != Complete }

// Interrupted reports whether an entry is a reply that was cut short, or stands in for one that never came.
func (e Entry) Interrupted() bool {
	return e.Kind == Reply && (e.Text == noReply || strings.HasSuffix(e.Text, Unfinished))
}

// Endings returns how the conversation's turns ended.
func (c *Conversation) Endings() (Endings, error) { return Over(c.db).Endings(c.ID) }

// Endings returns how the turns of a conversation ended.
func (s *Store) Endings(session string) (Endings, error) {
	endings := Endings{}
	var last int64
	return endings, s.db.Each(func(rows *sql.Rows) error {
		var id int64
		var ending Ending
		err := rows.Scan(&id, &ending.Status, &ending.Planning)
		if id != 0 {
			last, endings[id] = id, ending
		} else if endings[last].Broken() && ending.Status == Stopped {
			// A turn that was resumed, and stopped before it recorded anything.
			endings[last] = ending
		}
		return err
	}, `SELECT coalesce(e.last, 0), t.status, t.planning FROM turns t
		LEFT JOIN (SELECT turn, max(id) AS last FROM entries WHERE session = ?1 GROUP BY turn) e ON e.turn = t.id
		WHERE t.session = ?1 AND t.status != ?2 ORDER BY t.id`, session, Running)
}
