package daemon

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/models"
	"github.com/oa/oa/telegram/desk"
)

// A keptSeat is where work with no client stands: the Telegram bridge, or a job.
type keptSeat struct {
	desk.Seat
	// Saved holds what the files said of each of Settings then, or a digest of a secret. A change there is a newer choice.
	Saved map[string]string `json:"saved,omitempty"`
	// Display holds the variables that lead to the desktop and its sound, for one that publishes them nowhere.
	Display []string `json:"display,omitempty"`
}

// daemonKeys are read by the daemon itself, and mean nothing to a task.
var daemonKeys = []string{linger.Name(), "sandbox"}

// seatOf returns a caller's project, flags, variables and desktop, with no secret.
func seatOf(c *feature.Caller) (keptSeat, error) {
	saved, savedErr := c.Saved()
	redactor, err := c.Redactor()
	if err = errors.Join(savedErr, err); err != nil {
		return keptSeat{}, err
	}
	seat := keptSeat{Seat: desk.Seat{Project: c.Project.Root, Settings: map[string]string{}}, Saved: map[string]string{}}
	for _, item := range c.Settings.List() {
		if item.Source.Layer < config.FromVariable || slices.Contains(daemonKeys, item.Key) {
			continue
		}
		kept := overrideOf(c, saved, item.Key)
		if redactor.Redact(kept.Value) != kept.Value {
			return seat, feature.Usagef("%s holds a secret, which is not kept for Telegram, jobs or reminders; save the setting with `oa config set %s VALUE`, and drop %[1]s", item.Source.Name, item.Key)
		}
		then := itemOf(saved, item.Key).Value
		if redactor.Redact(then) != then {
			then = digestOf(then)
		}
		seat.Settings[item.Key], seat.Saved[item.Key] = kept.Value, then
	}
	for _, name := range slices.Concat(displayVariables, soundVariables) {
		if value := c.Getenv(name); value != "" {
			seat.Display = append(seat.Display, name+"="+value)
		}
	}
	return seat, nil
}

func digestOf(value string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(value))) }

// rememberClient keeps what a client's first task would: its toolchain, proxies and keys.
func (d *daemon) rememberClient(c *feature.Caller) error {
	d.web.KeepKeys(c)
	environ, _ := secrets.ToolEnviron(c.Environ)
	return errors.Join(models.RememberKey(c), secrets.NewStore(d.home).Remember(c.Environ), project.ToolchainOf(d.home, c.Project.Root).Save(environ))
}

// outdated returns the keys of a seat that the owner has since chosen otherwise.
func (d *daemon) outdated(seat keptSeat) (keys []string, err error) {
	if len(seat.Settings) == 0 {
		return nil, nil
	}
	saved, err := d.loader.Load(config.Input{Project: project.NewTrust(d.home).File(seat.Project, project.SettingsFile)})
	if err != nil {
		return nil, err
	}
	for key := range seat.Settings {
		// A key that is unknown now was an older oa's.
		if item, err := saved.Lookup(key); err != nil || item.Value != seat.Saved[key] && digestOf(item.Value) != seat.Saved[key] {
			keys = append(keys, key)
		}
	}
	if slices.Contains(keys, serverKey) {
		keys = append(keys, modelKeys...)
	}
	return keys, nil
}

func (s *keptSeat) drop(keys []string) {
	for _, values := range []map[string]string{s.Settings, s.Saved} {
		maps.DeleteFunc(values, func(key, _ string) bool { return slices.Contains(keys, key) })
	}
}

// clientless returns a caller in root with a seat's settings, and with the proxies, keys and toolchain that clients have left.
func (d *daemon) clientless(root string, seat keptSeat) (*feature.Caller, error) {
	remembered, err := secrets.NewStore(d.home).Environ()
	if err != nil {
		return nil, err
	}
	environ, err := project.ToolchainOf(d.home, root).Over(slices.Concat(os.Environ(), remembered, liveDisplay(seat.Display)))
	if err != nil {
		return nil, err
	}
	c := &feature.Caller{Home: d.home, Dir: root, Environ: environ, Schema: d.schema}
	if err := c.Locate(d.loader, root, seat.Settings); err != nil {
		return nil, err
	}
	c.Dir = c.Project.Dir
	return c, nil
}

const busVariable = "DBUS_SESSION_BUS_ADDRESS"

var displayVariables = []string{
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE", "XDG_CURRENT_DESKTOP",
	"XDG_SESSION_TYPE", "XDG_SESSION_ID", "XDG_RUNTIME_DIR", "AT_SPI_BUS_ADDRESS", busVariable,
}

var soundVariables = []string{"PULSE_SERVER", "PULSE_SINK", "PULSE_COOKIE", "PIPEWIRE_REMOTE", "ALSA_CONFIG_PATH"}

// liveDisplay returns the variables of a desktop while it is still there. After a new login they would only keep the tools from finding that one.
// Sound and the session bus, which shows notifications, can be there without it.
func liveDisplay(environ []string) []string {
	if displayIsUp(environ) {
		return environ
	}
	kept := soundVariables
	address, _, _ := strings.Cut(envlist.Get(environ, busVariable), ",")
	if socket, isFile := strings.CutPrefix(address, "unix:path="); isFile && ondisk.Exists(socket) {
		kept = append([]string{busVariable}, kept...)
	}
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(kept, name)
	})
}

func displayIsUp(environ []string) bool {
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
			return false
		}
	}
	return true
}
