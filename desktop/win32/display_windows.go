package win32

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/desktop/screen"
)

var (
	setProcessAwareness = user32.NewProc("SetProcessDpiAwarenessContext")
	getThreadAwareness  = user32.NewProc("GetThreadDpiAwarenessContext")
	awarenessOf         = user32.NewProc("GetAwarenessFromDpiAwarenessContext")
)

type display struct {
	// hands holds a token while a gesture is under way.
	hands chan struct{}
	// placing is set while the pointer is moved by a call whose event carries no mark.
	placing atomic.Bool
	life    context.Context
	end     context.CancelFunc
	watches sync.WaitGroup
}

// Open connects to the desktop of this session, and releases a button that a killed oa left down.
func Open(ctx context.Context) (screen.Display, error) {
	if err := interactive(); err != nil {
		return nil, err
	}
	if err := usePixels(); err != nil {
		return nil, err
	}
	mend()
	d := &display{hands: make(chan struct{}, 1)}
	d.life, d.end = context.WithCancel(context.WithoutCancel(ctx))
	return d, nil
}

// usePixels stops the system from scaling this process's coordinates and pictures.
func usePixels() error {
	const contextV2, contextV1, perMonitor = ^uintptr(3), ^uintptr(2), 2
	if setProcessAwareness.Find() != nil {
		return errors.New("this Windows is too old for the desktop tools; update to Windows 10 version 1703 or later")
	}
	// It can be set only once, so what counts is the outcome.
	_ = truth(setProcessAwareness.Call(contextV2)) || truth(setProcessAwareness.Call(contextV1))
	if int32(result(awarenessOf.Call(result(getThreadAwareness.Call())))) != perMonitor {
		return errors.New("oa's coordinates are scaled by Windows, so clicks would miss; in the properties of oa.exe, under Compatibility, turn off the high DPI override")
	}
	return nil
}

func (*display) Name() string { return "Windows" }

func (d *display) Close() error {
	d.end()
	d.hands <- struct{}{}
	mend()
	<-d.hands
	d.watches.Wait()
	return nil
}

// within returns a context that also ends with the display.
func (d *display) within(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(d.life, cancel)
	return ctx, func() { forget(); cancel() }
}

// act runs one gesture at a time, on a desktop that takes input.
func (d *display) act(ctx context.Context, gesture func(context.Context) error) error {
	ctx, cancel := d.within(ctx)
	defer cancel()
	select {
	case d.hands <- struct{}{}:
		defer func() { <-d.hands }()
	case <-ctx.Done():
	}
	if d.life.Err() != nil {
		return screen.ErrGone
	}
	if err := reachable(ctx); err != nil {
		return err
	}
	mend()
	return gesture(ctx)
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// eventually reports whether done comes true within patience.
func eventually(ctx context.Context, patience time.Duration, done func() bool) bool {
	for end := time.Now().Add(patience); !done(); {
		if time.Now().After(end) || pause(ctx, 10*time.Millisecond) != nil {
			return false
		}
	}
	return true
}
