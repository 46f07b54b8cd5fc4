package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/telegram/access"
)

var allWays = []string{string(desk.Terminal), string(desk.Telegram), string(desk.Voice), string(desk.Desktop)}

var noticeWays = config.Strings("notices.ways", allWays, "The ways by which job results and reminders may reach you: terminal, telegram, voice, desktop.").
	FileOnly().Check(checkWays)

func checkWays(ways []string) error {
	for _, way := range ways {
		if !slices.Contains(allWays, strings.ToLower(way)) {
			return fmt.Errorf("has no way %q; choose among %s", way, strings.Join(allWays, ", "))
		}
	}
	if len(ways) == 0 {
		return errors.New("needs at least one way, or no reminder would reach you; choose among " + strings.Join(allWays, ", "))
	}
	return nil
}

// A reach holds the ways by which notices get to the owner.
type reach struct {
	told      toldRecord
	terminals terminals
	popups    *popups

	mu       sync.Mutex
	settings *config.Values
	// opened has the callbacks of Reachable, and unseen and shown are those of Owed.
	opened []*func()
	unseen func() []desk.Notice
	shown  func(key string) error
}

func (f *features) addNotices() {
	r := new(reach)
	r.popups = newPopups(r.open)
	f.reach, f.telegram.Opened, f.telegram.Zone = r, r.open, chosenZone
	f.telegram.AdminStopped = f.unbless
	f.all = append(f.all, feature.Feature{Name: "notices", Settings: []config.Setting{noticeWays}, Tables: []store.Tables{toldTables}, Start: r.start})
}

func (r *reach) start(host feature.Host) (feature.Parts, error) {
	r.told.db, r.settings = host.DB, host.Settings
	r.popups.children, r.popups.changed = host.Children, host.Changed
	return feature.Parts{Busy: r.popups.busy, AlwaysOn: r.popups.haveButtons, Close: r.popups.close, Reconfigure: r.reconfigure, Prune: r.told.prune}, nil
}

func (r *reach) reconfigure(settings *config.Values) {
	r.mu.Lock()
	changed := !slices.Equal(noticeWays.Get(r.settings), noticeWays.Get(settings)) || access.AdminKey.Get(r.settings) != access.AdminKey.Get(settings)
	r.settings = settings
	r.mu.Unlock()
	if changed {
		r.open()
	}
}

func (r *reach) allows(way desk.Via) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(noticeWays.Get(r.settings), func(chosen string) bool { return strings.EqualFold(chosen, string(way)) })
}

// open has the unseen notices given again.
func (r *reach) open() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, opened := range r.opened {
		(*opened)()
	}
}

func (d jobDesk) Reachable(opened func()) (stop func()) {
	r := d.reach
	r.mu.Lock()
	defer r.mu.Unlock()
	r.opened = append(r.opened, &opened)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.opened = slices.DeleteFunc(r.opened, func(other *func()) bool { return other == &opened })
	}
}

func (d jobDesk) Owed(list func() []desk.Notice, shown func(key string) error) {
	d.reach.mu.Lock()
	defer d.reach.mu.Unlock()
	d.reach.unseen, d.reach.shown = list, shown
}

// arrived records a way that has taken a notice, and settles the notice if that is enough.
func (r *reach) arrived(key string, way desk.Via) error {
	if err := r.told.note(key, way); err != nil || !r.isSeen(map[desk.Via]bool{way: true}) {
		return err
	}
	r.mu.Lock()
	shown := r.shown
	r.mu.Unlock()
	if shown == nil {
		return nil
	}
	return shown(key)
}

func isUrgent(n desk.Notice) bool { return n.Priority == "high" || n.Priority == "critical" }

func (d jobDesk) Deliver(ctx context.Context, n desk.Notice) (seen bool, err error) {
	if n.Key == "" {
		return false, fmt.Errorf("the notice %q has no key", n.Title)
	}
	told, err := d.reach.told.of(n.Key)
	if err != nil || d.reach.isSeen(told) {
		return err == nil, err
	}
	failure := round{daemon: d.daemon, notice: n, told: told}.make(ctx)
	// Receipts go straight to the record.
	if told, err = d.reach.told.of(n.Key); !d.reach.isSeen(told) {
		return false, errors.Join(failure, err)
	}
	// One way is enough, and the notice will not come again.
	logError(failure)
	return true, nil
}

// isSeen reports whether a notice has reached a place that keeps it. A sign that passes counts only for an owner who wants no terminal notices.
func (r *reach) isSeen(told map[desk.Via]bool) bool {
	return told[desk.Terminal] || told[desk.Telegram] || told[pressed] || len(told) > 0 && !r.allows(desk.Terminal)
}

// A round is one attempt at a notice. told has the ways that it need not take.
type round struct {
	*daemon
	notice desk.Notice
	told   map[desk.Via]bool
}

func (r round) wants(way desk.Via) bool { return !r.told[way] && r.reach.allows(way) }

func (r round) make(ctx context.Context) (err error) {
	n, asked, urgent := r.notice, r.notice.To.Via, isUrgent(r.notice)
	if asked == "" && n.Priority == "low" {
		// Nobody asked for it, and it can wait.
		r.toTerminals(ctx)
		return nil
	}
	if asked == desk.Telegram {
		if err = r.toTelegram(ctx, n.To.Chat); r.told[desk.Telegram] && !urgent {
			return nil
		}
	}
	err = errors.Join(err, r.toVoice())
	inSight := r.toTerminals(ctx)
	if urgent || !inSight || asked == desk.Desktop {
		r.toDesktop()
	}
	// The phone stands in for a place that the notice cannot go back to.
	homeless := asked == "" || asked == desk.Telegram || !r.reach.allows(desk.Terminal)
	if urgent || homeless && !inSight {
		err = errors.Join(err, r.toTelegram(ctx, ""))
	}
	return err
}
