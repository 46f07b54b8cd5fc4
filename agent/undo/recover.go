package undo

import (
	"context"
	"database/sql"
	"os"
	"slices"
	"time"
)

// While a call runs, a file's time says that the daemon lives. After a crash it
// parts the call's changes from those that the owner made afterwards.
const (
	aliveSuffix = ".alive"
	beat        = 50 * time.Millisecond
)

func (p *project) heartbeat() (stop func()) {
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(beat)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				// A missed beat only makes recovery refuse more.
				if now := time.Now(); os.Chtimes(p.base+aliveSuffix, now, now) != nil {
					_ = os.WriteFile(p.base+aliveSuffix, nil, 0o600)
				}
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
	}
}

func (p *project) insertCall(tx *sql.Tx, c *call) error {
	c.Started = time.Now()
	result, err := tx.Exec(`INSERT INTO undo_calls (project, data) VALUES (?, ?)`, p.key, encode(c))
	if err == nil {
		c.id, err = result.LastInsertId()
	}
	return err
}

// recover concludes the calls that began and were never recorded.
func (p *project) recover(ctx context.Context) error {
	var orphans []*call
	err := p.db.Each(func(rows *sql.Rows) error {
		c := &call{}
		var data []byte
		if err := rows.Scan(&c.id, &data); err != nil {
			return err
		}
		if !slices.ContainsFunc(p.running, func(other *call) bool { return other.id == c.id }) {
			orphans = append(orphans, c)
		}
		return decode(data, c)
	}, `SELECT id, data FROM undo_calls WHERE project = ? ORDER BY id DESC`, p.key)
	if err != nil {
		return err
	}
	// As running calls, the orphans keep their named files from each other's scans.
	live := p.running
	defer func() { p.running = live }()
	for _, c := range orphans {
		c.lastAlive = c.Started
		if info, err := os.Stat(p.base + aliveSuffix); err == nil && info.ModTime().After(c.Started) {
			c.lastAlive = info.ModTime()
		}
	}
	for i, c := range orphans {
		p.running = slices.Concat(orphans[i:], live)
		p.hide(c.Scope.Hidden)
		if err := p.conclude(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// own marks a change as contested when it came after the call's daemon died.
// A deleted file has no time, and bringing it back overwrites nothing.
func (c *call) own(ch change) change {
	late := ch.After.Stamp.Changed > c.lastAlive.Add(2*beat).UnixNano()
	ch.Contested = !c.lastAlive.IsZero() && late && ch.After.Kind != folder
	return ch
}
