package reminders

import (
	"crypto/rand"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/post"
)

const (
	digestSource = "reminders/digest"
	digestLines  = 10
	// justRung is how long after its notice a reminder is no news to a terminal that opens.
	justRung = time.Minute
)

// greet first rings what is due, so that the command which starts the daemon after downtime is shown it.
func (b *Book) greet(a post.Arrival) {
	err := b.ringDue()
	if err == nil {
		err = b.digest(a)
	}
	if err != nil {
		log.Printf("reminders: %v", err)
	}
}

// digest shows the open items again if one of them calls for it.
func (b *Book) digest(a post.Arrival) error {
	// Most commands end at this look.
	now, pause := b.clock.Now(), digestEvery.Get(b.settings())
	candidates, err := b.records(isOpen+` AND (? OR abs(shown - ?) >= ?)`, a != post.Asked, now.UnixMilli(), pause.Milliseconds())
	if err != nil {
		return err
	}
	calls := func(r *record) bool {
		switch {
		case now.Sub(r.Shown).Abs() >= pause:
			return true
		case r.Digested || a == post.Asked:
			return false
		case a == post.Started:
			return r.Shown.Before(b.opened)
		}
		return r.Notices == 0 || now.Sub(r.Shown) >= justRung
	}
	if !slices.ContainsFunc(candidates, calls) {
		return nil
	}
	return b.write(func(p *page) error {
		open, err := p.unannounced()
		if err != nil || !slices.ContainsFunc(open, calls) {
			return err
		}
		for _, r := range open {
			r.Shown, r.Digested = p.now, true
			if err := p.save(r); err != nil {
				return err
			}
		}
		if _, err := p.post.Withdraw(p.tx, digestSource); err != nil {
			return err
		}
		return p.putDigest(open)
	})
}

// unannounced returns the open items, less those whose own notice is still on its way.
func (p *page) unannounced() ([]*record, error) {
	open, err := p.records(isOpen)
	if err != nil {
		return nil, err
	}
	var kept []*record
	for _, r := range open {
		announced, err := p.post.Holds(p.tx, r.source())
		if err != nil {
			return nil, err
		}
		if !announced {
			kept = append(kept, r)
		}
	}
	return kept, nil
}

// refreshDigest keeps an unseen digest from listing what has been dealt with since.
func (p *page) refreshDigest() error {
	if !p.staleDigest {
		return nil
	}
	unseen, err := p.post.Withdraw(p.tx, digestSource)
	if err != nil || !unseen {
		return err
	}
	open, err := p.records(isOpen)
	if err != nil {
		return err
	}
	return p.putDigest(slices.DeleteFunc(open, func(r *record) bool { return !r.Digested }))
}

func (p *page) putDigest(open []*record) error {
	if len(open) == 0 {
		return nil
	}
	slices.SortFunc(open, func(a, b *record) int { return compare(a.Item, b.Item) })
	var lines []string
	due := 0
	for i, r := range open {
		if r.State == Due {
			due++
		}
		if i < digestLines {
			lines = append(lines, "- "+line(r.Item, p.stamp))
		}
	}
	if len(open) > digestLines {
		lines = append(lines, fmt.Sprintf("- and %d more", len(open)-digestLines))
	}
	var parts []string
	if due > 0 {
		parts = append(parts, amount.Of(due, "reminder"))
	}
	if due < len(open) {
		parts = append(parts, amount.Of(len(open)-due, "attention item"))
	}
	actions := []feature.Choice{{Label: "Agenda", Command: "/agenda"}}
	if len(open) == 1 {
		actions = Actions(open[0].ID)
	}
	return p.post.PutFrom(p.tx, post.Source{Name: digestSource}, desk.Notice{
		Key: digestSource + "/" + rand.Text(), Title: "Still open: " + strings.Join(parts, " and "), Text: strings.Join(lines, "\n"),
		Priority: string(Low), Actions: actions, At: p.now,
	})
}
