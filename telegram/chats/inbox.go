package chats

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/oa/oa/telegram/remote"
)

const (
	// Telegram hands out an unconfirmed update for a day.
	doneKept   = 3 * 24 * time.Hour
	parkedKept = remote.QuestionLife + 24*time.Hour
)

func (c *Chats) known(update int64, mark string) (known bool, err error) {
	err = c.cfg.DB.Each(func(*sql.Rows) error { known = true; return nil },
		`SELECT 1 FROM telegram_inbox WHERE bot = ? AND update_id = ? AND mark = ?`, c.cfg.Bot.ID, update, mark)
	return known, err
}

func (c *Chats) insert(tx *sql.Tx, a arrival, chat string) (seq int64, err error) {
	stage, body := done, sql.NullString{}
	if a.record != nil {
		stage = waiting
		if body, err = encode(a.record); err != nil {
			return 0, err
		}
	}
	result, err := tx.Exec(`INSERT OR IGNORE INTO telegram_inbox (bot, update_id, mark, chat, stage, touched, job) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		c.cfg.Bot.ID, a.update, a.mark, chat, stage, time.Now().Unix(), body)
	if err != nil {
		return 0, err
	}
	if added, err := result.RowsAffected(); err != nil || added == 0 || a.record == nil {
		return 0, err
	}
	return result.LastInsertId()
}

func encode(r *record) (sql.NullString, error) {
	body, err := json.Marshal(r)
	return sql.NullString{String: string(body), Valid: true}, err
}

func prune(tx *sql.Tx) error {
	now := time.Now()
	_, err := tx.Exec(`DELETE FROM telegram_inbox WHERE stage = ? AND touched < ? OR stage = ? AND touched < ?`,
		done, now.Add(-doneKept).Unix(), parked, now.Add(-parkedKept).Unix())
	return err
}

func (j *job) write(tx *sql.Tx) (err error) {
	var body sql.NullString
	if j.stage != done {
		if body, err = encode(&j.record); err != nil {
			return err
		}
	}
	var chat string
	if j.chat != nil {
		chat = j.chat.name
	}
	_, err = tx.Exec(`UPDATE telegram_inbox SET chat = ?, stage = ?, touched = ?, job = ? WHERE seq = ?`, chat, j.stage, time.Now().Unix(), body, j.seq)
	return err
}

// A storedJob has the name of its chat, which is "" for a press that has not been looked at.
type storedJob struct {
	*job
	chatName string
}

// openJobs returns the jobs after seq that need work, oldest first.
func (c *Chats) openJobs(after int64) ([]storedJob, error) {
	return c.jobs(`seq > ? AND stage IN (?, ?, ?)`, after, waiting, begun, working)
}

func (c *Chats) jobs(condition string, args ...any) (jobs []storedJob, err error) {
	err = c.cfg.DB.Each(func(rows *sql.Rows) error {
		j, body := storedJob{job: &job{since: time.Now()}}, []byte(nil)
		if err := rows.Scan(&j.seq, &j.chatName, &j.stage, &body); err != nil {
			return err
		}
		if err := json.Unmarshal(body, &j.record); err != nil {
			log.Printf("telegram: row %d of the inbox is damaged and is passed over: %v", j.seq, err)
			return nil
		}
		j.key = fmt.Sprintf("telegram:%d:%d", c.cfg.Bot.ID, j.seq)
		jobs = append(jobs, j)
		return nil
	}, `SELECT seq, chat, stage, job FROM telegram_inbox WHERE `+condition+` AND bot = ? ORDER BY seq`, append(args, c.cfg.Bot.ID)...)
	return jobs, err
}
