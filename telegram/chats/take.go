package chats

import (
	"database/sql"
	"fmt"
	"maps"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/media"
	"github.com/oa/oa/telegram/outbox"
)

// An arrival is an update that is to be stored. With no record, it was dealt with on the spot.
type arrival struct {
	update int64
	mark   string
	place  botapi.Place
	record *record
}

// An intake collects what one poll brought, for one commit.
type intake struct {
	*Chats
	arrivals []arrival
	letters  []outbox.Letter
	// backlog is read for the first message of the public.
	backlog *backlog
}

// Offset is for the next poll, and confirms what Take has stored. It is 0 at first and after an empty poll: all is confirmed
// by then, and an offset would throw away the lower ids that Telegram may hand out after a quiet week.
func (c *Chats) Offset() int64 { return c.offset.Load() }

// Take stores the updates of one poll, also of an empty one, and wakes the work. It never waits for the network or a turn.
// After an error Offset has not moved, so they come again.
func (c *Chats) Take(updates []botapi.Update) (err error) {
	c.taking.Lock()
	defer c.taking.Unlock()
	if len(updates) == 0 {
		c.offset.Store(0)
		return nil
	}
	in := &intake{Chats: c}
	defer in.handOver(in.startTyping(updates))
	bursts, albums, refused := maps.Clone(c.bursts), maps.Clone(c.albums), maps.Clone(c.refused)
	defer func() {
		// When they come again, none may count as going with one that was sent after it.
		if err != nil {
			c.bursts, c.albums, c.refused = bursts, albums, refused
		}
	}()
	for _, u := range updates {
		if err := in.sort(u); err != nil {
			return fmt.Errorf("take update %d: %w", u.ID, err)
		}
	}
	if err := in.commit(); err != nil {
		return fmt.Errorf("store the updates: %w", err)
	}
	c.forgetBursts()
	c.forgetRefusals()
	c.offset.Store(updates[len(updates)-1].ID + 1)
	return nil
}

// sort passes over the kinds that oa does not handle.
func (in *intake) sort(u botapi.Update) error {
	var err error
	// An update that cannot even be judged must not keep the others from being confirmed.
	_ = survive(func() error {
		switch {
		case u.Press != nil:
			err = in.press(u.ID, u.Press)
		case u.Message != nil:
			err = in.message(u.ID, u.Message)
		case u.Edited != nil:
			err = in.edit(u.ID, u.Edited)
		}
		return nil
	})
	return err
}

func (in *intake) press(update int64, q *botapi.CallbackQuery) error {
	if q.From.ID != in.cfg.Access.Admin() {
		// It changes nothing, and only its spinner has to stop.
		_, err := in.cfg.Remote.Press(*q)
		return err
	}
	in.arrivals = append(in.arrivals, arrival{update: update, mark: q.ID, record: &record{Sender: q.From.ID, Received: time.Now(), Press: q}})
	return nil
}

// edit runs nothing again, and tells the admin so in private. A live location, which has no words, is edited at each step.
func (in *intake) edit(update int64, m *botapi.Message) error {
	if m.Text+m.Caption == "" || in.cfg.Access.Judge(m) != desk.Admin {
		return nil
	}
	a := arrival{update: update, mark: fmt.Sprintf("%d/%d/edit", m.Chat.ID, m.ID)}
	if known, err := in.known(update, a.mark); known || err != nil {
		return err
	}
	in.arrivals = append(in.arrivals, a)
	in.tell(m, "I do not act on edits. Send it as a new message.")
	return nil
}

func (in *intake) message(update int64, original *botapi.Message) error {
	if original.MigrateTo != 0 || original.MigrateFrom != 0 {
		return in.migration(original)
	}
	a := arrival{update: update, mark: fmt.Sprintf("%d/%d", original.Chat.ID, original.ID)}
	if known, err := in.known(update, a.mark); known || err != nil {
		return err
	}
	m, err := in.relocated(original)
	if err != nil {
		return err
	}
	a.place = m.Place()
	if m.Chat.Type != "private" {
		in.cfg.Media.Notice(m)
	}
	reply, handled, err := in.cfg.Access.Intercept(m)
	if err != nil {
		return err
	}
	rank := in.cfg.Access.Judge(m)
	if rank == desk.Admin {
		in.cfg.Remote.Reached()
	}
	switch {
	case handled:
		in.tell(m, reply)
	case rank != "":
		if a.record, err = in.accept(m, rank); a.record == nil {
			return err
		}
		a.record.Pieces[len(a.record.Pieces)-1].Message = original
	}
	if rank != "" {
		in.arrivals = append(in.arrivals, a)
	}
	return nil
}

// accept returns the job for a served sender's message, or nil if it is not to be answered.
func (in *intake) accept(m *botapi.Message, rank desk.Rank) (*record, error) {
	text, addressed := in.cfg.Access.Address(m)
	if m.TopicCreated != nil {
		return nil, nil
	}
	r := &record{Rank: rank, Sender: m.From.ID, Received: time.Now(), Pieces: []piece{{Message: m, Text: text}}}
	if ownWords(m) && !media.Has(m) {
		r.Command = parseSlash(text)
	}
	extends := r.Command == nil && in.extendBurst(m)
	if !extends && !addressed {
		in.overhearAlbum(r.Pieces[0])
		return nil, nil
	}
	if rank == desk.Public {
		if room, err := in.findRoom(m); !room {
			return nil, err
		}
	}
	if extends {
		return r, nil
	}
	if rank == desk.Public {
		admitted, notice, err := in.cfg.Access.Admit(m)
		if in.tell(m, notice); !admitted {
			in.refuse(m.From.ID)
			return nil, err
		}
		delete(in.refused, m.From.ID)
	}
	if r.Command == nil {
		r.Pieces = append(in.albumBefore(m), r.Pieces...)
		in.beginBurst(m)
	}
	return r, nil
}

func (in *intake) relocated(m *botapi.Message) (_ *botapi.Message, err error) {
	if m.Chat.Type != "group" {
		return m, nil
	}
	moved := *m
	moved.Chat.ID, err = in.successor(m.Chat.ID)
	return &moved, err
}

// migration stores the group's earlier messages first, so that their chat is there to be moved.
func (in *intake) migration(m *botapi.Message) error {
	if err := in.commit(); err != nil {
		return err
	}
	if m.MigrateTo != 0 {
		return in.Migrate(m.Chat.ID, m.MigrateTo)
	}
	return in.Migrate(m.MigrateFrom, m.Chat.ID)
}

func (in *intake) tell(m *botapi.Message, text string) {
	if text == "" {
		return
	}
	letter := outbox.Letter{To: m.Place(), Text: text, Form: outbox.Prose}
	if m.Chat.Type != "private" {
		letter.ReplyTo = m.ID
	}
	in.letters = append(in.letters, letter)
}

func (in *intake) commit() error {
	if len(in.arrivals)+len(in.letters) == 0 {
		return nil
	}
	var newest int64
	err := in.cfg.Outbox.Post(func(tx *sql.Tx) (err error) {
		for _, a := range in.arrivals {
			var chat string
			if a.record != nil && a.record.Press == nil {
				if chat, err = in.enter(tx, a.place, a.record.Rank); err != nil {
					return err
				}
			}
			seq, err := in.insert(tx, a, chat)
			if err != nil {
				return err
			}
			newest = max(newest, seq)
		}
		return prune(tx)
	}, in.letters...)
	if err != nil {
		return err
	}
	in.arrivals, in.letters, in.backlog = nil, nil, nil
	in.mu.Lock()
	defer in.mu.Unlock()
	in.newest = max(in.newest, newest)
	return nil
}
