//go:build linux

package wayland

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/oa/oa/desktop/wayland/portal"
	"github.com/oa/oa/desktop/wayland/wire"
)

// dataControls are the same protocol under two names.
var dataControls = [...]string{"ext_data_control_manager_v1", "zwlr_data_control_manager_v1"}

const (
	createDataSource, getDataDevice = 0, 1
	// Request 0 of a device, a source and an offer. Request 1 destroys each.
	setSelection, offerType, receiveOffer, destroyData = 0, 0, 0, 1

	onDataOffer, onSelection = 0, 1
	onSend, onCancelled      = 0, 1
)

// dataControl has a device only for the length of a call, so that oa hears nothing of what the owner copies otherwise.
type dataControl struct {
	d       *display
	manager wire.ID
}

// A dataDevice is what the compositor has announced.
type dataDevice struct {
	mu       sync.Mutex
	offers   map[wire.ID][]string
	selected wire.ID
}

// with runs use on a device that knows the selection.
func (c dataControl) with(ctx context.Context, use func(device, selected wire.ID, types []string) error) error {
	conn, seen := c.d.conn, dataDevice{offers: map[wire.ID][]string{}}
	device := conn.Create(c.manager.Do(getDataDevice, wire.New{}, c.d.seat), func(e *wire.Event) {
		seen.mu.Lock()
		defer seen.mu.Unlock()
		switch offer := e.ID(); e.Opcode {
		case onDataOffer:
			seen.offers[offer] = nil
			conn.Handle(offer, func(e *wire.Event) {
				seen.mu.Lock()
				defer seen.mu.Unlock()
				seen.offers[offer] = append(seen.offers[offer], e.Text())
			})
		case onSelection:
			seen.selected = offer
		}
	})
	defer func() {
		conn.Send(device.Do(destroyData))
		seen.mu.Lock()
		defer seen.mu.Unlock()
		for offer := range seen.offers {
			conn.Send(offer.Do(destroyData))
		}
	}()
	if err := conn.Sync(ctx); err != nil {
		return err
	}
	seen.mu.Lock()
	selected, types := seen.selected, seen.offers[seen.selected]
	seen.mu.Unlock()
	return use(device, selected, types)
}

func (c dataControl) Pasted(ctx context.Context) (text string, err error) {
	err = c.with(ctx, func(_, selected wire.ID, types []string) error {
		mime, err := textType(types)
		if mime == "" {
			return err
		}
		ours, theirs, err := os.Pipe()
		if err != nil {
			return err
		}
		c.d.conn.Send(selected.Do(receiveOffer, wire.Text(mime), wire.File{File: theirs}))
		_ = theirs.Close()
		text, err = readPasted(ctx, ours)
		return err
	})
	return text, err
}

func (c dataControl) offer(ctx context.Context, text string, types []string) error {
	conn := c.d.conn
	return c.with(ctx, func(device, _ wire.ID, _ []string) error {
		source := conn.Create(c.manager.Do(createDataSource, wire.New{}), func(e *wire.Event) {
			switch e.Opcode {
			case onSend:
				content, pipe := portal.Content(e.Text(), text), e.File()
				go func() {
					defer pipe.Close()
					_ = pipe.SetWriteDeadline(time.Now().Add(wire.Patience))
					_, _ = pipe.WriteString(content)
				}()
			case onCancelled:
				conn.Send(e.Object.Do(destroyData))
			}
		})
		for _, mime := range types {
			conn.Send(source.Do(offerType, wire.Text(mime)))
		}
		conn.Send(device.Do(setSelection, source))
		return conn.Sync(ctx)
	})
}
