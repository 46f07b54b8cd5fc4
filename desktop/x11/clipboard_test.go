//go:build linux

package x11

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/screen"
)

func (r *rig) xclip(form, data string) *desktoptest.Program {
	r.t.Helper()
	r.ok(r.Copy(r.ctx, "replace me"))
	cmd := r.desk.Command("xclip", "-quiet", "-selection", "clipboard", "-t", form)
	cmd.Stdin = strings.NewReader(data)
	p, err := r.desk.RunCommand(cmd)
	r.ok(err)
	r.eventually("xclip has the clipboard", func() bool {
		holder, err := xproto.GetSelectionOwner(r.conn, r.atoms.clipboard).Reply()
		return err == nil && holder.Owner != r.own
	})
	return p
}

func (r *rig) expectPasted(want string) {
	r.t.Helper()
	if got, err := r.Pasted(r.ctx); got != want || err != nil {
		r.t.Errorf("pasted %.40q (%d bytes), %v; want %.40q (%d)", got, len(got), err, want, len(want))
	}
}

func TestDesktopClipboardBothWays(t *testing.T) {
	r := newRig(t, desktoptest.Options{NoWindowManager: true}, "xclip")
	r.expectPasted("")
	for _, text := range []string{anyText, "", manyCharacters(1_500_000)} {
		r.ok(r.Copy(r.ctx, text))
		if got := r.sh("xclip -o -selection clipboard"); got != text {
			t.Errorf("xclip got %d of %d bytes", len(got), len(text))
		}
		r.expectPasted(text)
		r.xclip("UTF8_STRING", text)
		r.expectPasted(text)
	}
	r.xclip("STRING", "caf\xe9")
	r.expectPasted("café")
	holder := r.xclip("image/png", "\x89PNG")
	r.expectPasted("")

	r.ok(syscall.Kill(holder.Pid(), syscall.SIGSTOP))
	ctx, cancel := context.WithTimeout(r.ctx, 100*time.Millisecond)
	defer cancel()
	if _, err := r.Pasted(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a stuck holder gives %v", err)
	}
}

func TestDesktopClipboardWithAProgram(t *testing.T) {
	r := newRig(t, desktoptest.Options{})
	p := r.probe("gtk", "editor")
	r.ok(r.Copy(r.ctx, anyText))
	r.press("ctrl+v")
	var got string
	r.eventually("it has pasted", func() bool { got = p.text(); return got != "" })
	if got != anyText {
		t.Errorf("GTK pasted %q", got)
	}
	r.ok(r.Type(r.ctx, "from GTK é"))
	r.press("ctrl+a ctrl+c")
	r.ok(r.ping(r.ctx, xid(p.ID), 0))
	r.expectPasted("from GTK é")

	r.press("f6")
	p.MustAwait(t, "hidden")
	if got, err := r.Pasted(r.ctx); got != "" || !errors.Is(err, screen.ErrSecret) {
		t.Errorf("a password gives %q, %v", got, err)
	}
}

func TestDesktopClipboardServesSeveralFormsAtOnce(t *testing.T) {
	r := newRig(t, desktoptest.Options{NoWindowManager: true})
	r.ok(r.Copy(r.ctx, "é日"))
	a := &r.atoms
	w, err := r.newWindow()
	r.ok(err)
	r.put(w, a.transfer, a.atomPair, 32, u32(xproto.AtomString, a.text, xproto.AtomPixmap, a.name))
	answer, err := r.convert(r.ctx, w, a.multiple)
	r.ok(err)
	if latin := string(r.property(w, a.text).bytes()); latin != "\xe9?" || string(answer) != string(u32(xproto.AtomString, a.text, xproto.AtomPixmap, 0)) {
		t.Errorf("it delivered %q and answered %v", latin, answer)
	}
}
