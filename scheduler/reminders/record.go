package reminders

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/when"
)

// Tables hold the items. The columns beside record repeat those of its fields that are searched for.
var Tables = store.Tables{Part: "reminders", Steps: []string{`
CREATE TABLE reminders (
	id        INTEGER PRIMARY KEY AUTOINCREMENT,
	state     TEXT NOT NULL,
	job       INTEGER NOT NULL,
	repeats   INTEGER NOT NULL,
	rings     INTEGER,
	shown     INTEGER,
	completed INTEGER,
	record    TEXT NOT NULL
);
CREATE INDEX reminders_rings ON reminders (rings) WHERE rings IS NOT NULL;
CREATE INDEX reminders_state ON reminders (state, shown);`}}

// ErrNoItem means that no item has the number.
var ErrNoItem = errors.New("there is no reminder")

// A record is an item as it is stored.
type record struct {
	Item
	Maker desk.Maker `json:"maker"`
	// MessageBy and ContextBy are who rewrote those. Work on the item has no more rights than the writers of its words.
	MessageBy *desk.Maker `json:"messageBy,omitempty"`
	ContextBy *desk.Maker `json:"contextBy,omitempty"`
	// Schedule is set if it repeats. Next is its first time after From.
	Schedule *when.Schedule `json:"schedule,omitempty"`
	From     time.Time      `json:"from,omitzero"`
	// Again is when a critical reminder rings once more, and Encores how often it has done so.
	Again   time.Time `json:"again,omitzero"`
	Encores int       `json:"encores,omitempty"`
	// Notices counts its notices, and so gives each a key of its own.
	Notices int `json:"notices,omitempty"`
	// Shown is when it was last put before the owner, and Digested whether that was in a digest.
	Shown    time.Time `json:"shown,omitzero"`
	Digested bool      `json:"digested,omitempty"`
	// Edition rises when there is something new to do about it. Worked is the last that blessed mode has dealt with.
	Edition int `json:"edition"`
	Worked  int `json:"worked,omitempty"`

	// damage is why the stored record cannot be read. It is then never written over.
	damage error
}

// rings returns when the record next wants the clock, or zero.
func (r *record) rings() time.Time {
	times := []time.Time{r.Next, r.Again}
	if r.State == Waiting {
		times = append(times, r.Due)
	}
	if times = slices.DeleteFunc(times, time.Time.IsZero); len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}

func (r *record) source() string { return fmt.Sprintf("reminder/%d", r.ID) }

func millis(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMilli(), Valid: !t.IsZero()}
}

const selectRecords = `SELECT id, record FROM reminders WHERE `

const isOpen = `state IN ('due', 'attention')`

func scanRecord(rows *sql.Rows) (*record, error) {
	var id int64
	var body []byte
	if err := rows.Scan(&id, &body); err != nil {
		return nil, err
	}
	r := &record{}
	if err := json.Unmarshal(body, r); err != nil {
		message := "This item cannot be read. Delete it and set it again."
		r = &record{Item: Item{Message: message, Context: err.Error(), Priority: High, State: Attention}, damage: err}
	}
	r.ID = id
	return r, nil
}

func (b *Book) records(where string, args ...any) ([]*record, error) {
	var records []*record
	err := b.db.Each(func(rows *sql.Rows) error {
		r, err := scanRecord(rows)
		records = append(records, r)
		return err
	}, selectRecords+where, args...)
	return records, err
}

// A page is the book within one transaction.
type page struct {
	*Book
	tx       *sql.Tx
	now      time.Time
	owners   *time.Location
	settings *config.Values
	// staleDigest is set when an open item has changed.
	staleDigest bool
}

func (b *Book) page() *page {
	return &page{Book: b, now: b.clock.Now().Round(0), owners: b.zone(), settings: b.settings()}
}

// write makes one change, and tells all who wait for changes.
func (b *Book) write(change func(p *page) error) error {
	p := b.page()
	err := b.db.Write(store.Synced, func(tx *sql.Tx) error {
		p.tx = tx
		if err := change(p); err != nil {
			return err
		}
		return p.refreshDigest()
	})
	if err != nil {
		return err
	}
	b.post.Ring()
	b.Ring()
	// The change is stored whatever this says, and Serve counts again and reports a failure.
	_ = b.count()
	b.mu.Lock()
	watchers := slices.Clone(b.watchers)
	b.mu.Unlock()
	for _, changed := range watchers {
		changed()
	}
	return nil
}

func (b *Book) count() error {
	b.counting.Lock()
	defer b.counting.Unlock()
	return b.db.Each(func(rows *sql.Rows) error {
		var waiting, next int64
		if err := rows.Scan(&waiting, &next); err != nil {
			return err
		}
		b.next.Store(next)
		b.waiting.Store(waiting)
		return nil
	}, `SELECT count(*), coalesce(min(rings), 0) FROM reminders WHERE rings IS NOT NULL`)
}

func (p *page) records(where string, args ...any) ([]*record, error) {
	rows, err := p.tx.Query(selectRecords+where, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var records []*record
	for rows.Next() {
		r, err := scanRecord(rows)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, rows.Err()
}

func (p *page) record(id int64) (*record, error) {
	records, err := p.records(`id = ?`, id)
	return only(id, records, err)
}

func only(id int64, records []*record, err error) (*record, error) {
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, fmt.Errorf("%w %d; `/remind list` shows them", ErrNoItem, id)
	}
	return records[0], nil
}

func (p *page) insert(r *record) error {
	err := p.tx.QueryRow(`INSERT INTO reminders (state, job, repeats, record) VALUES ('', ?, 0, '') RETURNING id`, r.Maker.Job).Scan(&r.ID)
	if err != nil {
		return err
	}
	return p.save(r)
}

func (p *page) save(r *record) error {
	if r.damage != nil {
		_, err := p.tx.Exec(`UPDATE reminders SET state = ?, rings = NULL, shown = ? WHERE id = ?`, r.State, millis(r.Shown), r.ID)
		return err
	}
	body, err := json.Marshal(r)
	if err != nil {
		return fmt.Errorf("store reminder %d: %w", r.ID, err)
	}
	_, err = p.tx.Exec(`UPDATE reminders SET state = ?, repeats = ?, rings = ?, shown = ?, completed = ?, record = ? WHERE id = ?`,
		r.State, r.Schedule != nil, millis(r.rings()), millis(r.Shown), millis(r.Completed), string(body), r.ID)
	return err
}

// hush takes back the record's unseen notice and ends its ringing again. It says whether there was such a notice.
func (p *page) hush(r *record) (bool, error) {
	p.staleDigest = p.staleDigest || r.Digested
	r.Again, r.Encores, r.Digested = time.Time{}, 0, false
	return p.post.Withdraw(p.tx, r.source())
}
