package history

import (
	"database/sql"
	"encoding/json"

	"github.com/oa/oa/internal/store"
)

// An Override is a setting that a flag or a variable gave a task. Its JSON form is stored.
type Override struct {
	Value string `json:"value"`
	// Variable and Saved are what the environment and the files held then. A later change in either is a newer choice.
	Variable string `json:"variable,omitempty"`
	Saved    string `json:"saved,omitempty"`
}

// Overrides holds those of a conversation's last task, by key.
type Overrides map[string]Override

// Overrides returns what SetOverrides recorded.
func (s *Store) Overrides(id string) (Overrides, error) {
	overrides := Overrides{}
	return overrides, s.db.Each(func(rows *sql.Rows) error {
		var text []byte
		if err := rows.Scan(&text); err != nil {
			return err
		}
		return json.Unmarshal(text, &overrides)
	}, `SELECT overrides FROM sessions WHERE id = ?`, id)
}

// SetOverrides replaces those of a stored conversation.
func (s *Store) SetOverrides(id string, overrides Overrides) error {
	return s.db.Exec(store.Committed, `UPDATE sessions SET overrides = ?1 WHERE id = ?2 AND overrides != ?1`, encode(overrides), id)
}
