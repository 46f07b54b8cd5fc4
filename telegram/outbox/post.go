package outbox

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
)

// Post stores the letters, and the change that also makes if it is not nil, in one synced commit. After an error
// neither has happened. A letter with nothing to show and no Key is skipped. also must not call the outbox.
func (o *Outbox) Post(also func(*sql.Tx) error, letters ...Letter) (err error) {
	var batch []posted
	defer func() {
		if err != nil {
			for _, p := range batch {
				o.spool.remove(p.Spooled)
			}
		}
	}()
	for _, letter := range letters {
		if err := letter.check(); err != nil {
			return err
		}
		p := posted{Letter: letter}
		if letter.File != nil {
			if p.Spooled, err = o.spool.add(letter.File); err != nil {
				return err
			}
		}
		if p.Key != "" || !p.blank() {
			batch = append(batch, p)
		}
	}
	if len(batch) == 0 && also == nil {
		return nil
	}
	err = o.tables.db.Write(store.Synced, func(tx *sql.Tx) (err error) {
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		for i := range batch {
			batch[i].Letter = o.supersede(batch[i].Letter)
			if batch[i].id, err = o.tables.insert(tx, batch[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, p := range batch {
		o.lastPosted = max(o.lastPosted, p.id)
		o.wake(o.lane(p.To.Chat))
	}
	return nil
}

// supersede ends the draft with a letter's key, and returns the letter with the address of today. It runs inside
// the transaction: later, the draft could be shown over the finished letter; sooner, a migration could miss the letter.
func (o *Outbox) supersede(letter Letter) Letter {
	o.mu.Lock()
	defer o.mu.Unlock()
	letter = o.readdress(letter)
	l := o.lane(letter.To.Chat)
	l.drop(l.draftOf(letter))
	return letter
}

// Withdraw deletes the messages that show a key, and keeps back what still waits under it. It is stored like a Post.
func (o *Outbox) Withdraw(key string) error {
	if key == "" {
		return nil
	}
	// Drafts come first, because one leaves memory only after its record is in the store.
	places := o.draftPlaces(key)
	stored, err := o.tables.placesOf(key)
	if err != nil {
		return fmt.Errorf("withdraw a message: %w", err)
	}
	var blanks []Letter
	for _, at := range append(places, stored...) {
		if !slices.ContainsFunc(blanks, func(l Letter) bool { return l.To == at }) {
			blanks = append(blanks, Letter{To: at, Key: key})
		}
	}
	return o.Post(nil, blanks...)
}

func (o *Outbox) draftPlaces(key string) (places []botapi.Place) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, l := range o.lanes {
		for _, d := range l.drafts {
			if d.letter.Key == key {
				places = append(places, d.letter.To)
			}
		}
	}
	return places
}

// Flush waits until no posted letter is left, or ctx ends.
func (o *Outbox) Flush(ctx context.Context) error {
	for {
		o.mu.Lock()
		settled := o.settled
		o.mu.Unlock()
		if count, _, err := o.tables.waiting(); err != nil || count == 0 {
			return err
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// stepLetter makes the next request for a chat's front letters, or settles them.
func (o *Outbox) stepLetter(s *serving, l *lane, front []posted) (outcome, error) {
	front = showAsOne(front)
	first, last := front[0], front[len(front)-1]
	if l.job == nil || l.job.id != last.id {
		l.job = &job{posted: last}
	}
	r, err := o.tables.record(first)
	if err != nil {
		return outcome{}, err
	}
	if r.Letter != first.id {
		r.begin(first.id, first.Arrive == Anew || first.Arrive == Below && o.buried(l, first.Letter, r))
	}
	out, err := o.advance(s, l, l.job, r)
	if out.refused != nil {
		letter := last.Letter
		if f := last.Spooled; f != nil {
			letter.File = &File{Kind: f.Kind, Name: f.Name}
		}
		l.tell(func() { o.undelivered(letter, out.refused) })
	}
	if err != nil || !out.done {
		return out, err
	}
	l.job = nil
	l.tell(o.prune)
	return out, l.save(func() error {
		if err := o.tables.settle(front, r); err != nil {
			return err
		}
		o.spool.remove(first.Spooled)
		o.mu.Lock()
		defer o.mu.Unlock()
		close(o.settled)
		o.settled = make(chan struct{})
		return nil
	})
}

// showAsOne keeps those of a key's letters that would only edit the first. The last of them is shown at once in
// the first one's place, so that a backlog does not replay old states, such as buttons that no longer work.
func showAsOne(front []posted) []posted {
	n := 1
	for n < len(front) && front[n].Arrive == InPlace && front[n].Spooled == nil && !front[n-1].blank() {
		n++
	}
	return front[:n]
}

// buried reports whether other messages have come since those of the record.
func (o *Outbox) buried(l *lane, letter Letter, r *record) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return max(l.latest[letter.To.Topic], letter.ReplyTo) > r.Newest
}
