//go:build !linux

package alarm

import (
	"errors"
	"time"
)

func arm(time.Time) (rung <-chan struct{}, stop func(), err error) {
	return nil, nil, errors.ErrUnsupported
}
