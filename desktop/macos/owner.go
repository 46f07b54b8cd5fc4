package macos

import (
	"math"
	"slices"

	"github.com/oa/oa/desktop/screen"
)

// tremor is how many points a knock on the desk may move the pointer.
const tremor = 4

// An owner follows the input that is not oa's.
type owner struct {
	stop []keyCode
	// rest is where the pointer was left.
	rest screen.Point
}

// saw returns why an event takes the desktop back, or nil.
func (o *owner) saw(e event, byOA bool) error {
	if e.kind == keyDown || e.kind == flagsChanged {
		missing := func(k keyCode) bool {
			return e.flags&k.flag() == 0 && (k.flag() != 0 || e.kind != keyDown || e.key != k)
		}
		if byOA || len(o.stop) == 0 || slices.ContainsFunc(o.stop, missing) {
			return nil
		}
		return screen.ErrStopKey
	}
	if by := distance(o.rest, e.at); !byOA && math.Hypot(by.X, by.Y) <= tremor {
		return nil
	}
	if o.rest = e.at; byOA {
		return nil
	}
	return screen.ErrMoved
}
