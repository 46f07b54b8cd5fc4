package daemon

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/desk"
)

func (d *daemon) seatPath() string { return filepath.Join(d.home.Dir, "telegram", "seat.json") }

func (d chatDesk) Sit(c *feature.Caller) error {
	if c.Chat != "" {
		// A chat has nothing but the seat, and its /project is its own.
		return nil
	}
	if err := d.admit(c); err != nil {
		return err
	}
	seat, err := seatOf(c)
	if err != nil {
		return err
	}
	if err := d.rememberClient(c); err != nil {
		return err
	}
	return d.changeSeat(func(kept *keptSeat) { *kept = seat })
}

func (d chatDesk) Seated() (desk.Seat, error) {
	seat, err := d.seat()
	return seat.Seat, err
}

// seat returns the seat without the values that the owner has since chosen otherwise, by whichever means.
func (d *daemon) seat() (keptSeat, error) {
	seat, err := statefile.ReadJSON[keptSeat](d.seatPath())
	if err != nil {
		return seat, err
	}
	outdated, err := d.outdated(seat)
	if len(outdated) > 0 {
		seat.drop(outdated)
		logError(d.changeSeat(func(kept *keptSeat) { kept.drop(outdated) }))
	}
	return seat, err
}

func (d *daemon) changeSeat(change func(*keptSeat)) error {
	if err := os.MkdirAll(filepath.Dir(d.seatPath()), 0o700); err != nil {
		return err
	}
	return statefile.UpdateJSON(d.seatPath(), func(seat *keptSeat) error {
		change(seat)
		return nil
	})
}

// unseat lets a command's choice count for Telegram, also where it saves the value that the files had already.
func (d *daemon) unseat(o order, keys []string) {
	seat, err := statefile.ReadJSON[keptSeat](d.seatPath())
	kept := slices.ContainsFunc(keys, func(key string) bool { _, found := seat.Settings[key]; return found })
	elsewhere := o.party == nil && o.caller.Project.Root != seat.Project && slices.Contains(strings.Fields(o.Text), "--local")
	if kept && !elsewhere {
		err = d.changeSeat(func(seat *keptSeat) { seat.drop(keys) })
	}
	logError(err)
}

// chosenKeys returns the settings that a command would choose.
func chosenKeys(name, args string) []string {
	args, _ = cutLocal(args)
	switch verb, rest := cutWord(args); {
	case name == "approvals" && verb != "" && verb != "forget":
		return []string{policy.Approval.Name()}
	case name != "config":
		return keysChosenBy(name, args)
	case verb == "set" || verb == "unset":
		rest, _ = cutLocal(rest)
		key, _ := cutWord(rest)
		return []string{key}
	case rest != "" && verb != "get" && verb != "list":
		return []string{verb}
	}
	return nil
}
