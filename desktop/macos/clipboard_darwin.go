package macos

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/oa/oa/desktop/screen"
)

const plainText = "public.utf8-plain-text"

var (
	loadAppKit = sync.OnceValue(func() error { return cmp.Or(loadObjC(), openFramework("AppKit").err) })
	// A pasteboard works on any thread, but not on two at once.
	pasteboardMu sync.Mutex
)

func withPasteboard(ctx context.Context, use func(board, textType ref) (string, error)) (string, error) {
	if err := cmp.Or(unlocked(), loadAppKit()); err != nil {
		return "", err
	}
	return aside(ctx, func() (string, error) {
		pasteboardMu.Lock()
		defer pasteboardMu.Unlock()
		defer pool()()
		board := objc.class("NSPasteboard").send("generalPasteboard")
		if board == 0 || ctx.Err() != nil {
			return "", cmp.Or(ctx.Err(), errNoSession)
		}
		textType := newString(plainText)
		defer textType.release()
		return use(board, textType)
	})
}

func (*display) Pasted(ctx context.Context) (string, error) {
	return withPasteboard(ctx, func(board, textType ref) (string, error) {
		change := board.send("changeCount")
		switch {
		case offers(board, "org.nspasteboard.ConcealedType", "com.agilebits.onepassword"):
			return "", screen.ErrSecret
		case !offers(board, plainText):
			return "", nil
		}
		text := board.send("stringForType:", textType)
		switch {
		case board.send("changeCount") != change:
			// What came instead may be a password.
			return "", errors.New("the clipboard changed while it was read; try again")
		case text == 0:
			return "", errors.New("the clipboard's text was not handed over; copy it again, or allow Paste from Other Apps" + settingsRepair)
		}
		return text.text(), nil
	})
}

func offers(board ref, kinds ...string) bool {
	return slices.ContainsFunc(board.send("types").items(), func(kind ref) bool { return slices.Contains(kinds, kind.text()) })
}

func (*display) Copy(ctx context.Context, text string) error {
	_, err := withPasteboard(ctx, func(board, textType ref) (string, error) {
		value := newString(text)
		defer value.release()
		board.send("clearContents")
		// Only the low byte of a BOOL is defined.
		if byte(board.send("setString:forType:", value, textType)) == 0 {
			return "", errors.New("another program took the clipboard at the same moment; try again")
		}
		return "", nil
	})
	return err
}
