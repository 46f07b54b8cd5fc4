//go:build linux

package wayland

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"
	"sync"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/wire"
)

// wl_output's events, and xdg-output's request and events.
const (
	outputGeometry, outputMode, outputScale, outputName = 0, 1, 3, 4
	currentMode                                         = 1

	getXDGOutput                          = 1
	logicalPosition, logicalSize, xdgName = 0, 1, 3
)

type output struct {
	id        wire.ID
	name      string
	transform transform
	// position, mode and scale are wl_output's, which knows no fractions. logical is xdg-output's.
	position, mode image.Point
	scale          int
	logical        struct{ position, size image.Point }
}

func (o output) monitor() screen.Monitor {
	pixels := o.transform.size(o.mode)
	position, size := o.logical.position, o.logical.size
	if size.X <= 0 {
		position, size = o.position, pixels.Div(max(o.scale, 1))
	}
	return screen.Monitor{Name: o.name, Bounds: image.Rectangle{position, position.Add(size)}, Scale: float64(pixels.X) / float64(max(size.X, 1))}
}

// outputs are keyed by the name of their global.
type outputs struct {
	mu  sync.Mutex
	all map[uint32]*output
}

func (d *display) bindOutput(g wire.Global) *output {
	o := &output{name: fmt.Sprint("output-", g.Name)}
	o.id = d.conn.BindGlobal(g, 4, func(e *wire.Event) {
		d.outputs.mu.Lock()
		defer d.outputs.mu.Unlock()
		switch e.Opcode {
		case outputGeometry:
			o.position = image.Pt(e.Int(), e.Int())
			_, _, _, _, _ = e.Int(), e.Int(), e.Int(), e.Text(), e.Text() // Millimetres, subpixels, make and model.
			o.transform = transform(e.Uint())
		case outputMode:
			if e.Uint()&currentMode != 0 {
				o.mode = image.Pt(e.Int(), e.Int())
			}
		case outputScale:
			o.scale = e.Int()
		case outputName:
			o.name = e.Text()
		}
	})
	if manager := d.manager("zxdg_output_manager_v1", 3); manager != 0 {
		d.conn.Create(manager.Do(getXDGOutput, wire.New{}, o.id), func(e *wire.Event) {
			d.outputs.mu.Lock()
			defer d.outputs.mu.Unlock()
			switch e.Opcode {
			case logicalPosition:
				o.logical.position = image.Pt(e.Int(), e.Int())
			case logicalSize:
				o.logical.size = image.Pt(e.Int(), e.Int())
			case xdgName:
				o.name = e.Text()
			}
		})
	}
	return o
}

// currentOutputs returns them as they are now. Wayland names no primary, so the one at the origin comes first.
func (d *display) currentOutputs(ctx context.Context) (current []output, err error) {
	if err := d.conn.Sync(ctx); err != nil {
		return nil, err
	}
	d.outputs.mu.Lock()
	present := map[uint32]*output{}
	for _, g := range d.conn.Globals("wl_output") {
		if present[g.Name] = d.outputs.all[g.Name]; present[g.Name] == nil {
			present[g.Name] = d.bindOutput(g)
		}
	}
	d.outputs.all = present
	d.outputs.mu.Unlock()
	if err := d.conn.Sync(ctx); err != nil {
		return nil, err
	}
	d.outputs.mu.Lock()
	defer d.outputs.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(present)) {
		if o := *present[name]; !o.monitor().Bounds.Empty() {
			current = append(current, o)
		}
	}
	if current == nil {
		return nil, errors.New("the Wayland compositor has no monitor; connect one or switch one on")
	}
	distance := func(o output) int { p := o.monitor().Bounds.Min; return p.X*p.X + p.Y*p.Y }
	slices.SortStableFunc(current, func(a, b output) int { return cmp.Compare(distance(a), distance(b)) })
	return current, nil
}

func layoutOf(outputs []output) (layout screen.Layout) {
	for _, o := range outputs {
		layout = append(layout, o.monitor())
	}
	return layout
}

func (d *display) Monitors(ctx context.Context) (screen.Layout, error) {
	outputs, err := d.currentOutputs(ctx)
	return layoutOf(outputs), err
}
