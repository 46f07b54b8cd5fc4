//go:build cgo

package worker

import (
	"context"

	"github.com/oa/oa/senses/sound"
	"github.com/oa/oa/senses/wire"
)

func devices(context.Context, wire.None, func(wire.None)) ([]wire.Device, error) {
	found, err := sound.Devices()
	listed := make([]wire.Device, len(found))
	for i, d := range found {
		listed[i] = wire.Device{Name: d.Name, Description: d.Description, Input: d.Input, Default: d.Default}
	}
	return listed, err
}
