package remote

import (
	"cmp"
	"database/sql"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/markup"
)

// A Question is answered yes or no, also after a restart.
type Question struct {
	To botapi.Place
	// Key is the letter's. A Question whose key is known is not sent again.
	Key string
	// Text is Markdown.
	Text    string
	ReplyTo int64
	// Yes and No label the buttons, if those words will not do.
	Yes, No string
	// Ref comes back with the answer. It stays in the store, so it may be of any length.
	Ref string
}

// QuestionLife is how long a Question can be answered.
const QuestionLife = 7 * 24 * time.Hour

const yes = "yes"

// Confirm sends a question, in one commit with also, which may be nil.
func (r *Remote) Confirm(also func(*sql.Tx) error, q Question) error {
	return r.present(also, keyboard{
		Key: q.Key, Kind: questionKind, To: q.To, ReplyTo: q.ReplyTo, Text: q.Text, Ref: q.Ref,
		Options: []option{{Label: cmp.Or(q.Yes, "Yes"), Value: yes}, {Label: cmp.Or(q.No, "No")}},
	}, QuestionLife)
}

// Retract closes the question or picker with a key, if it is still open, and says why in plain text.
func (r *Remote) Retract(key, why string) error {
	return r.shutOpen(closed, "⌛ "+markup.Escape(why), `key = ?`, key)
}

// shutOpen closes the open keyboards for which a condition holds.
func (r *Remote) shutOpen(as state, outcome, condition string, args ...any) error {
	r.keyboards.Lock()
	defer r.keyboards.Unlock()
	found, err := r.load(`state = 'open' AND `+condition, args...)
	for i := 0; i < len(found) && err == nil; i++ {
		err = r.shut(found[i], as, outcome)
	}
	return err
}
