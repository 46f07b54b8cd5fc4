package history

import (
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/oa/oa/internal/store"
)

// A Gauge is what a turn has learned about the size of requests. Its JSON form is stored.
type Gauge struct {
	// Tokens estimates the next request, and Scale turns that into the model's own tokens.
	Tokens int     `json:"tokens"`
	Scale  float64 `json:"scale"`
	Window int     `json:"window"`
	// Model names the one that Scale and Window hold for.
	Model string `json:"model"`
	// Stamp stands for the state of the conversation in which Tokens was measured.
	Stamp string `json:"stamp"`
}

// stampOfSession changes with every new entry, compaction or change of branch.
const stampOfSession = `concat_ws(' ', head, head_after,
	(SELECT max(id) FROM entries WHERE session = ?1), (SELECT max(id) FROM compactions WHERE session = ?1))`

// KeepGauge stores how the conversation stands, for Store.Gauge and for the next turn.
func (c *Conversation) KeepGauge(scale float64, window int) error {
	gauge := Gauge{Tokens: c.Size().Tokens, Scale: scale, Window: window, Model: c.prefix.Gauge.Model}
	text, err := json.Marshal(gauge)
	if err != nil {
		return err
	}
	c.prefix.Gauge = gauge
	return c.db.Exec(store.Committed, `UPDATE sessions SET prefix = json_set(prefix, '$.gauge', json(?2), '$.gauge.stamp', `+
		stampOfSession+`) WHERE id = ?1`, c.ID, string(text))
}

// Gauge returns how a conversation stands. It reads the entries only after a crash or a change of branch, and then once.
func (s *Store) Gauge(id string) (Gauge, error) {
	c := &Conversation{db: s.db, ID: id}
	var stamp string
	err := s.db.Each(func(rows *sql.Rows) error {
		var prefix []byte
		err := rows.Scan(&prefix, &stamp)
		return errors.Join(err, json.Unmarshal(prefix, &c.prefix))
	}, `SELECT prefix, `+stampOfSession+` FROM sessions WHERE id = ?1`, id)
	gauge := c.prefix.Gauge
	if err != nil || gauge.Stamp == stamp {
		return gauge, err
	}
	if c.entries, err = s.entries(id); err != nil {
		return gauge, err
	}
	if err := c.restoreTrim(); err != nil {
		return gauge, err
	}
	gauge.Tokens = c.Size().Tokens
	return gauge, s.db.Exec(store.Committed,
		`UPDATE sessions SET prefix = json_set(prefix, '$.gauge.tokens', ?, '$.gauge.stamp', ?) WHERE id = ?`, gauge.Tokens, stamp, id)
}
