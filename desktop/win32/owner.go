package win32

import (
	"image"
	"slices"

	"github.com/oa/oa/desktop/screen"
)

// tremor is how many pixels a knock on the desk may move the pointer.
const tremor = 4

// An owner follows the input that is not oa's.
type owner struct {
	stop []virtualKey
	down [256]bool
	// rest is where the pointer was left.
	rest image.Point
}

func (o *owner) moved(to image.Point, byOA bool) error {
	if by := to.Sub(o.rest); !byOA && by.X*by.X+by.Y*by.Y <= tremor*tremor {
		return nil
	}
	if o.rest = to; byOA {
		return nil
	}
	return screen.ErrMoved
}

func (o *owner) key(key virtualKey, down bool) error {
	switch {
	case key >= vkShiftL && key <= vkAltR:
		key = vkShift + (key-vkShiftL)/2
	case key == vkWinToo:
		key = vkWin
	}
	repeated := o.down[uint8(key)]
	o.down[uint8(key)] = down
	if repeated || !slices.Contains(o.stop, key) || slices.ContainsFunc(o.stop, func(k virtualKey) bool { return !o.down[uint8(k)] }) {
		return nil
	}
	return screen.ErrStopKey
}
