//go:build linux

package wayland

import (
	"context"
	"errors"
	"image"
	"image/draw"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/portal"
	"github.com/oa/oa/desktop/wayland/swaytest"
)

var onFirst, onSecond = screen.Point{X: 10, Y: 20}, screen.Point{X: -30.5, Y: -5}

// startPortals has a compositor that offers nothing of its own, with a second monitor up to the left.
func startPortals(t *testing.T) (*scriptedPortal, *display) {
	c := &compositor{monitors: []image.Rectangle{image.Rect(0, 0, 80, 60), image.Rect(-40, -10, 0, 20)}}
	d := open(t, c.start(t))
	p := servePortal(t, c.bus, c.monitors)
	p.with(func() { p.picture = image.NewRGBA(image.Rect(0, 0, 240, 140)) })
	return p, d
}

func (p *scriptedPortal) wantLog(want string) {
	p.t.Helper()
	if got := p.takeLog(); got != want {
		p.t.Errorf("the portal got\n%s, not\n%s", got, want)
	}
}

// signal sends one about a session, as its first argument.
func (p *scriptedPortal) signal(name string, session *dbus.ObjectPath, args ...any) {
	p.with(func() { check(p.t, p.conn.Emit(portalPath, portalPrefix+name, append([]any{*session}, args...)...)) })
}

func setPatience(t *testing.T, d *display, patience time.Duration) {
	s, err := d.dbus(t.Context())
	check(t, err)
	s.portal.Patience = patience
}

func TestF18PortalPictureIsCutToTheMonitor(t *testing.T) {
	p, d := startPortals(t)
	p.with(func() {
		draw.Draw(p.picture.(draw.Image), image.Rect(100, 60, 104, 62), image.NewUniform(red), image.Point{}, draw.Src)
	})
	picture, err := captureAll(t, d)
	check(t, err)
	if picture.Rect != image.Rect(0, 0, 160, 120) || picture.RGBAAt(20, 40) != red || picture.RGBAAt(19, 40) == red || !picture.Opaque() {
		t.Errorf("a picture of %v without the mark at (20, 40)", picture.Rect)
	}
	for _, size := range []image.Point{{1, 1}, {160, 120}} {
		p.with(func() { p.picture = image.NewRGBA(image.Rectangle{Max: size}) })
		_, err = captureAll(t, d)
		mustFail(t, err, "not the whole 120×70 desktop")
	}
	if left := p.files(); left != nil {
		t.Errorf("left behind: %q", left)
	}
}

func TestPortalInput(t *testing.T) {
	p, d := startPortals(t)
	ctx := t.Context()
	check(t, d.Click(ctx, onSecond, screen.Right, 0))
	p.wantLog("move 41 10.5 5, move 41 9.5 5, button 273 1, button 273 0")
	check(t, d.Scroll(ctx, onFirst, 1, -2))
	p.wantLog("move 40 11 20, move 40 10 20, wheel 0 -1, wheel 0 -1, wheel 1 1")
	press(t, d, "ctrl+s f13")
	p.wantLog("sym 65507 1, sym 115 1, sym 115 0, sym 65507 0, code 183 1, code 183 0")
	mustFail(t, d.Press(ctx, screen.Chord{screen.Ctrl, 'é'}), "would drop it")
	check(t, d.Type(ctx, "A\né"))
	p.wantLog("sym 65 1, sym 65 0, sym 65293 1, sym 65293 0, copy secret, sym 65507 1, sym 118 1, sym 118 0, sym 65507 0, copy")
	if left, err := d.Pasted(ctx); left != "" || err != nil {
		t.Errorf("the clipboard that was empty holds %q, %v", left, err)
	}

	dragging, cancel := context.WithCancel(ctx)
	done := make(chan error)
	go func() { done <- d.Drag(dragging, slices.Repeat([]screen.Point{onFirst, onSecond}, 5000), screen.Left) }()
	swaytest.Until(t, "the press", func() bool { return strings.Contains(p.takeLog(), "button 272 1") })
	cancel()
	if err, log := <-done, p.takeLog(); !errors.Is(err, context.Canceled) || !strings.Contains(log, "button 272 0") {
		t.Errorf("after a cancel: %v, %s", err, log)
	}
}

func TestPortalTokenIsRenewed(t *testing.T) {
	p, first := startPortals(t)
	ctx := t.Context()
	check(t, first.Move(ctx, onFirst))
	check(t, first.Close())
	d, err := Open(ctx, first.environ, first.stateDir)
	check(t, err)
	defer d.Close()
	check(t, d.Move(ctx, onFirst))

	// The owner ends the session.
	p.with(func() { check(t, p.conn.Emit(p.session, portalPrefix+"Session.Closed", vardict{})) })
	swaytest.Until(t, "a third session", func() (third bool) {
		_ = d.Move(ctx, onFirst)
		p.with(func() { third = len(p.tokens) == 3 })
		return third
	})
	p.with(func() {
		if !slices.Equal(p.tokens, []string{"", "token1", "token2"}) {
			t.Errorf("offered %q", p.tokens)
		}
	})
	if info, err := os.Stat(filepath.Join(first.stateDir, tokenFile)); err != nil || info.Mode().Perm() != 0o600 {
		t.Error(info, err)
	}
}

func TestF18DroppedInputIsNotReportedAsDone(t *testing.T) {
	p, d := startPortals(t)
	ctx := t.Context()
	p.with(func() { p.answer = 1 })
	mustFail(t, d.Move(ctx, onFirst), "allow remote interaction")
	_, err := captureAll(t, d)
	mustFail(t, err, "refused a screenshot; allow it")
	p.with(func() { p.answer = 2 })
	mustFail(t, d.Move(ctx, onFirst), "back end failed")
	p.with(func() { p.answer, p.devices = 0, 0 })
	mustFail(t, d.Type(ctx, "a"), "allow remote interaction")
	p.with(func() { p.devices, p.streams = 3, p.streams[:1] })
	mustFail(t, d.Move(ctx, onSecond), "is not shared with oa")
	p.wantLog("")

	check(t, d.Move(ctx, onFirst))
	p.with(func() {
		if token := p.tokens[len(p.tokens)-1]; token != "" {
			t.Errorf("%s would bring back the session that lacks a monitor", token)
		}
		p.session = "/forgotten"
	})
	if err := d.Press(ctx, screen.Chord{screen.Enter}); !errors.Is(err, portal.ErrClosed) {
		t.Errorf("in a session that the portal has forgotten: %v", err)
	}
	check(t, d.Press(ctx, screen.Chord{screen.Enter}))
}

func TestF18UnansweredDialogIsSaidAndALateAnswerCounts(t *testing.T) {
	p, d := startPortals(t)
	setPatience(t, d, lull)
	p.with(func() { p.absent = true })
	mustFail(t, d.Move(t.Context(), onFirst), "allow it in the dialog")
	mustFail(t, d.Move(t.Context(), onFirst), "allow it in the dialog")
	_, err := captureAll(t, d)
	mustFail(t, err, "allow it in the dialog")
	swaytest.Until(t, "both dialogs", func() (both bool) { p.with(func() { both = len(p.late) == 2 }); return both })
	p.ownerReturns()
	p.wantLog("")
	setPatience(t, d, time.Minute)
	check(t, d.Move(t.Context(), onFirst))
	swaytest.Until(t, "the late screenshot to be deleted", func() bool { return p.files() == nil })
	p.with(func() {
		if p.dialogs != 2 {
			t.Errorf("%d dialogs", p.dialogs)
		}
	})
}

func TestF18PortalThatDiesEndsTheWait(t *testing.T) {
	p, d := startPortals(t)
	setPatience(t, d, time.Hour)
	p.with(func() { p.absent = true })
	done := make(chan error)
	go func() { done <- d.Move(t.Context(), onFirst) }()
	swaytest.Until(t, "the dialog", func() (open bool) { p.with(func() { open = p.late != nil }); return open })
	check(t, p.conn.Close())
	mustFail(t, <-done, "RemoteDesktop.Start")
}

func TestPortalClipboard(t *testing.T) {
	p, d := startPortals(t)
	ctx := t.Context()
	check(t, d.Copy(ctx, "ours"))
	p.signal("Clipboard.SelectionTransfer", &p.session, textTypes[0], uint32(7))
	if text, err := d.Pasted(ctx); text != "ours" || err != nil || <-p.pasted != "ours" {
		t.Errorf("%q, %v", text, err)
	}
	for _, c := range []struct {
		types any
		text  string
		err   error
	}{
		{[]string{"text/html", "text/plain"}, "theirs", nil},
		{[]string{"text/plain", passwordHint}, "", screen.ErrSecret},
		{struct{ Types []string }{[]string{"UTF8_STRING"}}, "theirs", nil},
		{[]string{"image/png"}, "", nil},
	} {
		p.signal("Clipboard.SelectionOwnerChanged", &p.session, vardict{"mime_types": dbus.MakeVariant(c.types), "session_is_owner": dbus.MakeVariant(false)})
		swaytest.Until(t, "the new selection", func() bool {
			text, err := d.Pasted(ctx)
			return text == c.text && errors.Is(err, c.err)
		})
	}
}

func TestPortalStopKey(t *testing.T) {
	p, d := startPortals(t)
	taken := make(chan error, 2)
	first, cancel := context.WithCancel(t.Context())
	check(t, d.Watch(first, stopChord, func(error) { t.Error("a watch that has ended was told") }))
	cancel()
	check(t, d.Watch(t.Context(), stopChord, func(why error) { taken <- why }))
	p.wantLog("bind CTRL+ALT+Escape")
	p.signal("GlobalShortcuts.Activated", &p.shortcuts, "stop", uint64(0), vardict{})
	if why := <-taken; !errors.Is(why, screen.ErrStopKey) {
		t.Error(why)
	}
}

func TestPortalStopKeyIsBoundAgainUnlessRefused(t *testing.T) {
	p, d := startPortals(t)
	watch := func(chord screen.Chord) bool { return d.watchKey(t.Context(), chord, func() {}) }
	try := func(last screen.Key, answer uint32, want bool, log string) {
		t.Helper()
		p.with(func() { p.answer = answer })
		if watch(screen.Chord{screen.Ctrl, last}) != want {
			t.Errorf("with the answer %d, %s is not watched=%v", answer, last, want)
		}
		p.wantLog(log)
	}
	const allowed, refused, failed = 0, 1, 2
	try('a', failed, false, "bind CTRL+a")
	try('a', allowed, true, "bind CTRL+a")
	try('a', allowed, true, "")
	try('b', failed, false, "bind CTRL+b")
	try('b', failed, false, "bind CTRL+b")
	try('b', allowed, false, "")
	try('c', refused, false, "bind CTRL+c")
	try('c', allowed, false, "")
	try('d', allowed, true, "bind CTRL+d")
	p.with(func() { check(t, p.conn.Emit(p.shortcuts, portalPrefix+"Session.Closed", vardict{})) })
	swaytest.Until(t, "a new binding", func() bool { return watch(screen.Chord{screen.Ctrl, 'd'}) && p.takeLog() == "bind CTRL+d" })
}

func TestMutterIsAskedSlowlyUntilAHandMoves(t *testing.T) {
	const name = "org.gnome.Mutter.IdleMonitor"
	c := &compositor{monitors: []image.Rectangle{image.Rect(0, 0, 80, 60)}}
	d := open(t, c.start(t))
	var asked atomic.Int64
	const stillFor = 6
	idle := func() (uint64, *dbus.Error) { return 1000 * uint64(max(stillFor-asked.Add(1), 0)), nil }
	check(t, c.bus.Own(name).ExportMethodTable(map[string]any{"GetIdletime": idle}, "/org/gnome/Mutter/IdleMonitor/Core", name))
	start := time.Now()
	a, _ := d.mutterActivity(t.Context())
	// A loaded machine only makes it later.
	if stirred := <-a.changes; !stirred || time.Since(start) < stillFor*2*lull {
		t.Errorf("stirred=%v after %v", stirred, time.Since(start))
	}
}
