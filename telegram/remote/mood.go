package remote

import (
	"database/sql"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/markup"
	"github.com/oa/oa/telegram/outbox"
)

// moodPause is the least time between two messages about the mood.
const moodPause = 5 * time.Minute

// An extreme is a mood that is worth a message.
type extreme struct{ mark, news string }

func extremeOf(valence, arousal float64) (extreme, bool) {
	switch {
	case arousal >= 0.85 && valence > 0.5:
		return extreme{"🤩", "The work is going very well."}, true
	case valence <= -0.7 && arousal > 0.6:
		return extreme{"😰", "The work is going badly, and may need a look."}, true
	}
	return extreme{}, false
}

// A spell is the extreme that was told last. While it lasts within one turn, it is no news.
type spell struct {
	session string
	extreme extreme
}

func (s *spell) end(session string) {
	if s.session == session {
		*s = spell{}
	}
}

// feel lets good news wait for the end of a turn that the admin watches, where it would bury the growing message.
func (r *Remote) feel(e desk.Event, watcher botapi.Place) error {
	_, running := r.began[e.Session]
	if _, isExtreme := extremeOf(e.Valence, e.Arousal); isExtreme && e.Valence > 0 && running && watcher != (botapi.Place{}) {
		r.joys[e.Session] = e
		return nil
	}
	return r.tellMood(e)
}

// tellJoy tells what feel has put off, if the ending bears it out.
func (r *Remote) tellJoy(ending desk.Event) error {
	joy, felt := r.joys[ending.Session]
	delete(r.joys, ending.Session)
	if !felt || ending.State != desk.Complete {
		return nil
	}
	return r.tellMood(joy)
}

// tellMood drops what it may not tell now: a mood fades within a minute.
func (r *Remote) tellMood(e desk.Event) error {
	x, isExtreme := extremeOf(e.Valence, e.Arousal)
	if !isExtreme {
		r.felt.end(e.Session)
		return nil
	}
	if r.felt == (spell{e.Session, x}) {
		return nil
	}
	now, settings, admin := time.Now(), r.cfg.Settings(), r.cfg.Admin()
	if h, _ := parseHours(quietHours.Get(settings)); admin == 0 || !tellMoods.Get(settings) || r.quiet(h, now) {
		return nil
	}
	var told int64
	err := r.cfg.DB.Each(func(rows *sql.Rows) error { return rows.Scan(&told) }, `SELECT told FROM telegram_mood WHERE bot = ?`, r.cfg.Bot)
	// A clock that was set back must not silence the mood until it has caught up.
	if err != nil || now.Sub(time.UnixMilli(told)).Abs() < moodPause {
		return err
	}
	text := x.mark + " "
	if word := live.Line(e.Text, buttonLength); word != "" {
		text += "**Feeling " + markup.Escape(word) + ".** "
	}
	r.felt = spell{e.Session, x}
	return r.cfg.Outbox.Post(func(tx *sql.Tx) error {
		_, err := tx.Exec(`REPLACE INTO telegram_mood VALUES (?, ?)`, r.cfg.Bot, now.UnixMilli())
		return err
	}, outbox.Letter{To: botapi.Place{Chat: admin}, Text: text + x.news + "  \n" + taskName(e.Task), Form: outbox.Markdown})
}
