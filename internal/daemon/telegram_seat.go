package daemon

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/models"
	"github.com/oa/oa/telegram/desk"
)

// A keptSeat is a desk.Seat as it is stored.
type keptSeat struct {
	desk.Seat
	// Saved holds what the files said of each of Settings then. A change there is a newer choice.
	Saved map[string]string `json:"saved,omitempty"`
	// Display holds the variables that lead to the desktop, for one that publishes them nowhere.
	Display []string `json:"display,omitempty"`
}

func (d *daemon) seatPath() string { return filepath.Join(d.home.Dir, "telegram", "seat.json") }

// daemonKeys are read by the daemon itself, and mean nothing to a task.
var daemonKeys = []string{linger.Name(), "sandbox"}

func (d chatDesk) Sit(c *feature.Caller) error {
	if c.Chat != "" {
		// A chat has nothing but the seat, and its /project is its own.
		return nil
	}
	if err := d.admit(c); err != nil {
		return err
	}
	saved, savedErr := c.Saved()
	redactor, err := c.Redactor()
	if err = errors.Join(savedErr, err); err != nil {
		return err
	}
	seat := keptSeat{Seat: desk.Seat{Project: c.Project.Root, Settings: map[string]string{}}, Saved: map[string]string{}}
	for _, item := range c.Settings.List() {
		if item.Source.Layer < config.FromVariable || slices.Contains(daemonKeys, item.Key) {
			continue
		}
		kept := overrideOf(c, saved, item.Key)
		if redactor.Redact(kept.Value) != kept.Value {
			return feature.Usagef("%s holds a secret, which is not kept for Telegram; save the setting with `oa config set %s VALUE`, and drop %[1]s", item.Source.Name, item.Key)
		}
		seat.Settings[item.Key], seat.Saved[item.Key] = kept.Value, itemOf(saved, item.Key).Value
	}
	for _, name := range displayVariables {
		if value := c.Getenv(name); value != "" {
			seat.Display = append(seat.Display, name+"="+value)
		}
	}
	if err := d.rememberClient(c); err != nil {
		return err
	}
	return d.changeSeat(func(kept *keptSeat) { *kept = seat })
}

// rememberClient keeps what a client's first task would: its toolchain, proxies and keys.
func (d chatDesk) rememberClient(c *feature.Caller) error {
	d.web.KeepKeys(c)
	environ, _ := secrets.ToolEnviron(c.Environ)
	return errors.Join(models.RememberKey(c), secrets.NewStore(d.home).Remember(c.Environ), project.ToolchainOf(d.home, c.Project.Root).Save(environ))
}

func (d chatDesk) Seated() (desk.Seat, error) {
	seat, err := d.seat()
	return seat.Seat, err
}

// seat returns the seat without the values that the owner has since chosen otherwise, by whichever means.
func (d *daemon) seat() (keptSeat, error) {
	seat, err := statefile.ReadJSON[keptSeat](d.seatPath())
	if err != nil || len(seat.Settings) == 0 {
		return seat, err
	}
	saved, err := d.loader.Load(config.Input{Project: project.NewTrust(d.home).File(seat.Project, project.SettingsFile)})
	if err != nil {
		return seat, err
	}
	var outdated []string
	for key := range seat.Settings {
		// A key that is unknown now was an older oa's.
		if item, err := saved.Lookup(key); err != nil || item.Value != seat.Saved[key] {
			outdated = append(outdated, key)
		}
	}
	if slices.Contains(outdated, serverKey) {
		outdated = append(outdated, modelKeys...)
	}
	if len(outdated) > 0 {
		seat.drop(outdated)
		logError(d.changeSeat(func(kept *keptSeat) { kept.drop(outdated) }))
	}
	return seat, nil
}

func (s *keptSeat) drop(keys []string) {
	for _, values := range []map[string]string{s.Settings, s.Saved} {
		maps.DeleteFunc(values, func(key, _ string) bool { return slices.Contains(keys, key) })
	}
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

var displayVariables = []string{
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE", "XDG_CURRENT_DESKTOP",
	"XDG_SESSION_TYPE", "XDG_SESSION_ID", "XDG_RUNTIME_DIR", "AT_SPI_BUS_ADDRESS", "DBUS_SESSION_BUS_ADDRESS",
}

// liveDisplay returns the variables of a desktop while it is still there. After a new login they would only keep the tools from finding that one.
func liveDisplay(environ []string) []string {
	get := func(name string) string { return envlist.Get(environ, name) }
	socket := get("WAYLAND_DISPLAY")
	if number, local := strings.CutPrefix(get("DISPLAY"), ":"); socket == "" && local {
		number, _, _ = strings.Cut(number, ".")
		socket = "/tmp/.X11-unix/X" + number
	} else if socket != "" && !filepath.IsAbs(socket) {
		socket = filepath.Join(get("XDG_RUNTIME_DIR"), socket)
	}
	for _, path := range []string{socket, cmp.Or(get("XAUTHORITY"), socket), cmp.Or(get("SWAYSOCK"), socket)} {
		if _, err := os.Stat(path); err != nil {
			return nil
		}
	}
	return environ
}
