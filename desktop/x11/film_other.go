//go:build !linux

package x11

import (
	"context"
	"errors"
)

func (d *Display) loadFilm(context.Context, int) (*film, error) { return nil, errors.ErrUnsupported }
