package remote

import (
	"database/sql"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/markup"
	"github.com/oa/oa/telegram/outbox"
)

// A Notice is a job's result or a reminder. It is stored as JSON while the quiet hours hold it.
type Notice struct {
	To  botapi.Place
	Key string
	// Title is plain text, and Text is Markdown.
	Title, Text string
	// Actions become buttons, whose commands run as the admin's.
	Actions []feature.Choice
	// Urgent marks it, Silent keeps the phone from ringing, and Now sends it even in the quiet hours.
	Urgent, Silent, Now bool
}

const noticeLife = 7 * 24 * time.Hour

// Notify stores a notice in one commit with also, which may be nil.
func (r *Remote) Notify(also func(*sql.Tx) error, n Notice) error {
	return r.sendNotice(also, n, "")
}

// sendNotice puts the Markdown of above before the title.
func (r *Remote) sendNotice(also func(*sql.Tx) error, n Notice, above string) error {
	mark := "🔔"
	if n.Urgent {
		mark = "❗"
	}
	// As outreach, it is kept for an admin whom the bot cannot write to yet.
	key := outreachKey + "notice:" + n.Key
	text := strings.TrimSpace(above + mark + " **" + markup.Escape(live.Line(n.Title, titleLength)) + "**\n\n" + n.Text)
	if len(n.Actions) == 0 {
		return r.cfg.Outbox.Post(also, outbox.Letter{To: n.To, Key: key, Text: text, Form: outbox.Markdown, Silent: n.Silent})
	}
	k := keyboard{Key: key, Kind: pickerKind, To: n.To, Text: text}
	for _, action := range n.Actions {
		k.Options = append(k.Options, option{Label: live.Line(action.Label, buttonLength), Value: action.Command})
	}
	return r.present(also, k, noticeLife)
}
