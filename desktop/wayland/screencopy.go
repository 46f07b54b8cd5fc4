//go:build linux

package wayland

import (
	"context"
	"errors"
	"fmt"
	"image"

	"golang.org/x/sys/unix"

	"github.com/oa/oa/desktop/wayland/wire"
)

const (
	screencopy    = "zwlr_screencopy_manager_v1"
	imageCopy     = "ext_image_copy_capture_manager_v1"
	outputSources = "ext_output_image_capture_source_manager_v1"

	// mostFrameBytes is ample for a 16K monitor.
	mostFrameBytes = 1 << 30
)

func errNotCopied(o output) error {
	return fmt.Errorf("the compositor gave no picture of monitor %s; switch it on, and allow oa to capture the screen if the compositor has such a setting", o.name)
}

// share gives f its memory, and returns the wl_buffer that the compositor fills.
func (d *display) share(f *frame) (wire.ID, error) {
	const createPool, createBuffer, destroyPool, destroyBuffer = 0, 0, 1, 0
	layout, known := layoutOfFormat(f.format)
	if !known {
		return 0, fmt.Errorf("the compositor's pictures are in format %#x, which oa cannot read; set the monitor to 8 or 10 bits a colour", f.format)
	}
	if f.stride == 0 {
		f.stride = (f.size.X*layout.bytes + 3) &^ 3
	}
	if f.size.X <= 0 || f.size.Y <= 0 || f.stride < f.size.X*layout.bytes || f.stride > mostFrameBytes/f.size.Y {
		return 0, fmt.Errorf("the compositor offers a picture of %d×%d; switch the monitor on", f.size.X, f.size.Y)
	}
	shm, size := d.manager("wl_shm", 1), f.stride*f.size.Y
	if shm == 0 {
		return 0, errors.New("the compositor shares no memory with programs (wl_shm), so it cannot be captured")
	}
	file, err := wire.Memory(size)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if f.data, err = unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED); err != nil {
		return 0, fmt.Errorf("map a picture's memory: %w", err)
	}
	pool := d.conn.Create(shm.Do(createPool, wire.New{}, wire.File{File: file}, wire.Int(size)), nil)
	buffer := d.conn.Create(pool.Do(createBuffer, wire.New{}, wire.Int(0), wire.Int(f.size.X), wire.Int(f.size.Y), wire.Int(f.stride), wire.Uint(f.format)), nil)
	d.conn.Send(pool.Do(destroyPool))
	f.release = func() {
		d.conn.Send(buffer.Do(destroyBuffer))
		_ = unix.Munmap(f.data)
	}
	return buffer, nil
}

// awaitFrame takes what a handler has gathered, or nil for a failure.
func (d *display) awaitFrame(ctx context.Context, o output, steps <-chan *frame) (*frame, error) {
	f, err := wire.Await(ctx, d.conn, steps)
	if errors.Is(err, wire.ErrSilent) || err == nil && f == nil {
		err = errNotCopied(o)
	}
	return f, err
}

// propose takes a format that the compositor offers, unless f has one that oa can read.
func (f *frame) propose(format uint32) bool {
	if _, known := layoutOfFormat(f.format); f.proposed && known {
		return false
	}
	f.format, f.proposed = format, true
	return true
}

func (d *display) copyByWlr(ctx context.Context, o output) (*frame, error) {
	const (
		captureOutput, copyInto, destroy                    = 0, 0, 1
		onBuffer, onFlags, onReady, onFailed, onBuffersDone = 0, 1, 2, 3, 6
		yInvert                                             = 1
	)
	seen, steps := frame{transform: o.transform}, make(chan *frame, 2)
	listsBuffers := d.conn.Version(screencopy) >= 3
	id := d.conn.Create(d.manager(screencopy, 3).Do(captureOutput, wire.New{}, wire.Int(0), o.id), func(e *wire.Event) {
		switch e.Opcode {
		case onBuffer:
			if seen.propose(e.Uint()) {
				seen.size, seen.stride = image.Pt(e.Int(), e.Int()), e.Int()
			}
			if !listsBuffers {
				wire.Offer(steps, new(seen))
			}
		case onFlags:
			seen.inverted = e.Uint()&yInvert != 0
		case onBuffersDone, onReady:
			wire.Offer(steps, new(seen))
		case onFailed:
			wire.Offer(steps, nil)
		}
	})
	defer d.conn.Send(id.Do(destroy))
	f, err := d.awaitFrame(ctx, o, steps)
	if err != nil {
		return nil, err
	}
	buffer, err := d.share(f)
	if err != nil {
		return nil, err
	}
	d.conn.Send(id.Do(copyInto, buffer))
	ready, err := d.awaitFrame(ctx, o, steps)
	if err != nil {
		f.release()
		return nil, err
	}
	f.inverted = ready.inverted
	return f, nil
}

func (d *display) copyByExt(ctx context.Context, o output) (*frame, error) {
	const (
		createSource, destroySource                = 0, 0
		createSession, createFrame, destroySession = 0, 0, 1
		onSize, onFormat, onDone, onStopped        = 0, 1, 4, 5
		destroyFrame, attach, damage, capture      = 0, 1, 2, 3
		onTransform, onReady, onFailed             = 0, 3, 4
	)
	var seen frame
	offers, outcomes := make(chan *frame, 1), make(chan *frame, 1)
	source := d.conn.Create(d.manager(outputSources, 1).Do(createSource, wire.New{}, o.id), nil)
	session := d.conn.Create(d.manager(imageCopy, 1).Do(createSession, wire.New{}, source, wire.Uint(0)), func(e *wire.Event) {
		switch e.Opcode {
		case onSize:
			seen.size = image.Pt(e.Int(), e.Int())
		case onFormat:
			seen.propose(e.Uint())
		case onDone:
			wire.Offer(offers, new(seen))
		case onStopped:
			wire.Offer(offers, nil)
			wire.Offer(outcomes, nil)
		}
	})
	defer d.conn.Send(session.Do(destroySession), source.Do(destroySource))
	f, err := d.awaitFrame(ctx, o, offers)
	if err != nil {
		return nil, err
	}
	buffer, err := d.share(f)
	if err != nil {
		return nil, err
	}
	id := d.conn.Create(session.Do(createFrame, wire.New{}), func(e *wire.Event) {
		switch e.Opcode {
		case onTransform:
			seen.transform = transform(e.Uint())
		case onReady:
			wire.Offer(outcomes, new(seen))
		case onFailed:
			wire.Offer(outcomes, nil)
		}
	})
	d.conn.Send(id.Do(attach, buffer), id.Do(damage, wire.Int(0), wire.Int(0), wire.Int(f.size.X), wire.Int(f.size.Y)), id.Do(capture))
	ready, err := d.awaitFrame(ctx, o, outcomes)
	d.conn.Send(id.Do(destroyFrame))
	if err != nil {
		f.release()
		return nil, err
	}
	f.transform = ready.transform
	return f, nil
}
