package chats

import (
	"database/sql"
	"maps"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

// The limits for each user do nothing against many users. These hold for all of the public together.
const (
	// backlogJobs and backlogBytes are how much may wait in the inbox, and so in memory, before the public is turned away.
	backlogJobs  = 1000
	backlogBytes = 8 << 20
	// typingChats is how many chats may show typing before those that only wait get none. Each costs a request every 4 seconds.
	typingChats = 50
	// refusalsKept is how many refused users are remembered, for refusalLife at most, which is that of a limit on tokens.
	refusalsKept = 10_000
	refusalLife  = 24 * time.Hour
)

const crowded = "I have too many messages waiting, and could not take this one. Send it again later."

// A backlog is what the inbox holds that is not yet answered.
type backlog struct{ jobs, bytes int }

// findRoom reports whether a message of the public fits in the inbox. If not its sender is told, but only the first time.
func (in *intake) findRoom(m *botapi.Message) (bool, error) {
	if in.backlog == nil {
		var b backlog
		if err := in.cfg.DB.Each(func(rows *sql.Rows) error { return rows.Scan(&b.jobs, &b.bytes) },
			`SELECT count(*), coalesce(sum(octet_length(job)), 0) FROM telegram_inbox WHERE stage IN (?, ?, ?) AND bot = ?`,
			waiting, begun, working, in.cfg.Bot.ID); err != nil {
			return false, err
		}
		in.backlog = &b
	}
	if in.backlog.jobs+len(in.arrivals) < backlogJobs && in.backlog.bytes < backlogBytes {
		return true, nil
	}
	if _, told := in.refused[m.From.ID]; !told && len(in.refused) < refusalsKept {
		in.tell(m, crowded)
	}
	in.refuse(m.From.ID)
	return false, nil
}

func (c *Chats) refuse(user int64) {
	if len(c.refused) < refusalsKept {
		c.refused[user] = time.Now()
	}
}

func (c *Chats) forgetRefusals() {
	maps.DeleteFunc(c.refused, func(_ int64, at time.Time) bool { return time.Since(at) > refusalLife })
}
