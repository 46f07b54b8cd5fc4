package x11

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

const (
	allPlanes = 0xffffffff
	// filmKept is how long shared memory is kept for a further picture.
	filmKept = 3 * time.Second
)

// A camera is the state of capture through shared memory.
type camera struct {
	turn   turn
	film   *film
	expiry *time.Timer
	// unshared is set once sharing has failed, as it does with a server on another machine.
	unshared bool
}

// Capture implements screen.Display.
func (d *Display) Capture(ctx context.Context, _ screen.Monitor, area image.Rectangle) (*image.RGBA, error) {
	return call(ctx, d, func(ctx context.Context) (*image.RGBA, error) {
		format, err := d.pixelFormat()
		if err != nil {
			return nil, err
		}
		if whole, err := d.rootBounds(); err != nil {
			return nil, err
		} else if area.Empty() || !area.In(whole) {
			return nil, fmt.Errorf("%v is not an area of the screen, which is %v; list the monitors again", area, whole)
		}
		if err := d.refuseLocked(); err != nil {
			return nil, err
		}
		if picture, err := d.captureShared(ctx, format, area); picture != nil || err != nil {
			return picture, err
		}
		reply, err := xproto.GetImage(d.conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.root),
			int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()), allPlanes).Reply()
		if err != nil {
			return nil, fmt.Errorf("the X server gave no picture; check that oa is not a client that it distrusts, as under `ssh -X`: %w", err)
		}
		return format.decode(reply.Data, area.Size()), nil
	})
}

// captureShared returns nil, nil where the picture has to come through the socket.
func (d *Display) captureShared(ctx context.Context, format pixelFormat, area image.Rectangle) (*image.RGBA, error) {
	c := &d.camera
	if err := c.turn.take(ctx); err != nil {
		return nil, err
	}
	defer c.turn.yield()
	if c.unshared || !d.has(extShared) {
		return nil, nil
	}
	if size := format.stride(area.Dx()) * area.Dy(); c.film == nil || len(c.film.pixels) < size {
		c.unload()
		var err error
		if c.film, err = d.loadFilm(ctx, size); err != nil {
			c.unshared = ctx.Err() == nil
			return nil, context.Cause(ctx)
		}
	}
	if c.expiry != nil {
		c.expiry.Stop()
	}
	c.expiry = time.AfterFunc(filmKept, func() {
		_ = c.turn.take(context.Background())
		defer c.turn.yield()
		c.unload()
	})
	if err := d.expose(c.film, area); errors.Is(err, screen.ErrGone) {
		return nil, err
	} else if err != nil {
		return nil, nil
	}
	return format.decode(c.film.pixels, area.Size()), nil
}

// A film is memory that only oa and the server can reach. The server lets go of it when the wire closes.
type film struct {
	wire    *wire
	pixels  []byte
	release func()
}

func (c *camera) unload() {
	if c.film != nil {
		c.film.release()
		c.film = nil
	}
}

func (d *Display) expose(f *film, area image.Rectangle) error {
	const getImage = 4
	_, err := f.wire.ask(request(d.opcodes[extShared], getImage, u32(d.root), u16(area.Min.X, area.Min.Y, area.Dx(), area.Dy()),
		u32(allPlanes, xproto.ImageFormatZPixmap, f.wire.client(), 0)))
	return err
}
