//go:build linux

package wayland

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/wire"
)

const kwinName = "org.kde.KWin"

//go:embed kwin.js
var kwinScript string

// kwin keeps its window protocol for Plasma, but runs scripts for anyone. Each call loads one, hears its reply and unloads it.
type kwin struct {
	d *display
	*services
}

func (d *display) findKWin(ctx context.Context) (kwin, bool) {
	s, err := d.dbus(ctx)
	if err != nil {
		return kwin{}, false
	}
	err = s.ask(ctx, kwinName, "/Scripting", "org.kde.kwin.Scripting.isScriptLoaded", "oa").Err
	return kwin{d, s}, err == nil
}

type kwinOrder struct {
	Bus    string          `json:"bus"`
	Path   dbus.ObjectPath `json:"path"`
	Action string          `json:"action"`
	ID     string          `json:"id"`
	Frame  box             `json:"frame"`
}

type kwinWindow struct {
	screen.Window
	Outer, Inner box
}

// A kwinInbox is exported on the bus.
type kwinInbox chan string

// Reply is what the script calls.
func (in kwinInbox) Reply(text string) *dbus.Error {
	wire.Offer(in, text)
	return nil
}

func (k kwin) obey(ctx context.Context, order kwinOrder) ([]kwinWindow, error) {
	name, inbox := "oa"+rand.Text(), make(kwinInbox, 1)
	order.Bus, order.Path = k.bus.Names()[0], dbus.ObjectPath("/"+name)
	if err := k.bus.Export(inbox, order.Path, "oa.KWin"); err != nil {
		return nil, err
	}
	defer func() { _ = k.bus.Export(nil, order.Path, "oa.KWin") }()
	argument, err := json.Marshal(order)
	if err != nil {
		return nil, err
	}
	// The socket's folder is one that both sides see, and private.
	file := filepath.Join(filepath.Dir(k.d.socket), name+".js")
	if err := os.WriteFile(file, fmt.Appendf(nil, "%s\nmain(%s);\n", kwinScript, argument), 0o600); err != nil {
		return nil, err
	}
	defer os.Remove(file)
	defer k.ask(context.WithoutCancel(ctx), kwinName, "/Scripting", "org.kde.kwin.Scripting.unloadScript", name)
	// start runs the scripts that are not running yet. Running this one by its number could hit another, after one was unloaded.
	if err := errors.Join(
		k.ask(ctx, kwinName, "/Scripting", "org.kde.kwin.Scripting.loadScript", file, name).Err,
		k.ask(ctx, kwinName, "/Scripting", "org.kde.kwin.Scripting.start").Err,
	); err != nil {
		return nil, fmt.Errorf("KWin did not run oa's script: %w", err)
	}
	text, err := wire.Await(ctx, k.d.conn, inbox)
	if err != nil {
		return nil, err
	}
	var reply struct {
		Windows []kwinWindow
		Error   string
	}
	if err := json.Unmarshal([]byte(text), &reply); err != nil || reply.Error != "" {
		return nil, unsupportedError("oa's script does not work in this version of KWin: " + text)
	}
	return reply.Windows, nil
}

func (k kwin) Windows(ctx context.Context) (windows []screen.Window, err error) {
	listed, err := k.obey(ctx, kwinOrder{Action: "list"})
	for _, w := range listed {
		w.Frame, w.Bounds = w.Outer.rectangle(), w.Inner.rectangle()
		windows = append(windows, w.Window)
	}
	return windows, err
}

func (k kwin) change(ctx context.Context, order kwinOrder) error {
	changed, err := k.obey(ctx, order)
	if err == nil && len(changed) == 0 {
		return errNoWindow
	}
	return err
}

func (k kwin) Focus(ctx context.Context, id string) error {
	return k.change(ctx, kwinOrder{Action: "focus", ID: id})
}

func (k kwin) Place(ctx context.Context, id string, frame image.Rectangle) error {
	return k.change(ctx, kwinOrder{Action: "place", ID: id, Frame: box{frame.Min.X, frame.Min.Y, frame.Dx(), frame.Dy()}})
}

func (k kwin) Dismiss(ctx context.Context, id string) error {
	return k.change(ctx, kwinOrder{Action: "dismiss", ID: id})
}
