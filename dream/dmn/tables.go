package dmn

import (
	"database/sql"
	"encoding/json"

	"github.com/oa/oa/internal/store"
)

// Tables hold the directives, each project's waking, and the tasks. A task's key names the step that made it, so that a crash cannot make it twice.
var Tables = store.Tables{Part: "dmn", Steps: []string{`
CREATE TABLE dmn_directives (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	project TEXT NOT NULL,
	text    TEXT NOT NULL
) STRICT;
CREATE TABLE dmn_wakings (
	project TEXT PRIMARY KEY,
	record  TEXT NOT NULL
) STRICT;
CREATE TABLE dmn_tasks (
	key     TEXT PRIMARY KEY,
	project TEXT NOT NULL,
	record  TEXT NOT NULL
) STRICT;
CREATE INDEX dmn_tasks_project ON dmn_tasks (project);`}}

// keptTasks is how many chosen tasks a project remembers, and keptPruned how many candidates that were pruned.
const keptTasks, keptPruned = 1000, 24

func records[T any](db *store.DB, statement, project string) (found []T, err error) {
	err = db.Each(func(rows *sql.Rows) error {
		var text []byte
		var record T
		if err := rows.Scan(&text); err != nil {
			return err
		}
		if err := json.Unmarshal(text, &record); err != nil {
			return err
		}
		found = append(found, record)
		return nil
	}, statement, project)
	return found, err
}

func (n *Network) waking(project string) (waking, error) {
	found, err := records[waking](n.DB, `SELECT record FROM dmn_wakings WHERE project = ?`, project)
	if len(found) == 0 {
		return waking{}, err
	}
	return found[0], err
}

func (n *Network) saveWaking(project string, w waking) error {
	text, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return n.DB.Exec(store.Synced, `INSERT OR REPLACE INTO dmn_wakings VALUES (?, ?)`, project, string(text))
}

// Tasks returns a project's tasks and its latest pruned candidates, the newest first.
func (n *Network) Tasks(project string) ([]Task, error) {
	return records[Task](n.DB, `SELECT record FROM dmn_tasks WHERE project = ? ORDER BY rowid DESC`, project)
}

func (n *Network) saveTasks(project string, tasks ...Task) error {
	return n.DB.Write(store.Synced, func(tx *sql.Tx) error {
		for _, t := range tasks {
			text, err := json.Marshal(t)
			if err == nil {
				_, err = tx.Exec(`INSERT INTO dmn_tasks VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record`, t.Key, project, string(text))
			}
			if err != nil {
				return err
			}
		}
		const trim = `DELETE FROM dmn_tasks WHERE rowid IN
			(SELECT rowid FROM dmn_tasks WHERE project = ? AND (record ->> 'state' = 'pruned') = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)`
		if _, err := tx.Exec(trim, project, true, keptPruned); err != nil {
			return err
		}
		_, err := tx.Exec(trim, project, false, keptTasks)
		return err
	})
}
