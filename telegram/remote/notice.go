package remote

import (
	"database/sql"
	"encoding/json"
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
	Title string
	Text  string `json:"-"`
	// Actions become buttons, whose commands run as the admin's.
	Actions []feature.Choice
	// Urgent marks it, Silent keeps the phone from ringing, and Now sends it even in the quiet hours.
	Urgent, Silent, Now bool
}

const noticeLife = 7 * 24 * time.Hour

// Notify sends a notice, or holds it until the quiet hours end. It is stored when Notify returns, in one commit with also, which may be nil.
func (r *Remote) Notify(also func(*sql.Tx) error, n Notice) error {
	if h, _ := parseHours(quietHours.Get(r.cfg.Settings())); n.Now || !r.quiet(h, time.Now()) {
		return r.sendNotice(also, n, "")
	}
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return r.hold(also, heldText{kind: toldKind, text: n.Text, notice: string(body)})
}

// sendNotice puts the Markdown of above before the title.
func (r *Remote) sendNotice(also func(*sql.Tx) error, n Notice, above string) error {
	mark := "🔔"
	if n.Urgent {
		mark = "❗"
	}
	// As outreach, it is kept for an admin whom the bot cannot write to yet.
	key := outreachKey + "notice:" + n.Key
	text := strings.TrimSpace(above + mark + " **" + markup.Escape(live.Line(n.Title, markup.MessageLimit)) + "**\n\n" + n.Text)
	if len(n.Actions) == 0 {
		return r.cfg.Outbox.Post(also, outbox.Letter{To: n.To, Key: key, Text: text, Form: outbox.Markdown, Silent: n.Silent})
	}
	k := keyboard{Key: key, Kind: noticeKind, To: n.To, Text: text, Silent: n.Silent}
	for _, action := range n.Actions {
		k.Options = append(k.Options, option{Label: live.Line(action.Label, buttonLength), Value: action.Command})
	}
	return r.present(also, k, noticeLife)
}
