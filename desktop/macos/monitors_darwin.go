package macos

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/oa/oa/desktop/screen"
)

func (*display) Monitors(ctx context.Context) (layout screen.Layout, _ error) {
	for _, id := range displays() {
		layout = append(layout, monitorOf(id))
	}
	if layout == nil {
		return nil, errors.New("no display is connected; connect one or open the lid")
	}
	return layout, ctx.Err()
}

// displays has the main one first and no mirror. The list of active ones would be empty while they sleep.
func displays() (ids []uint32) {
	var online [32]uint32
	var count uint32
	if cg.onlineDisplays(uint32(len(online)), &online[0], &count) != 0 {
		return nil
	}
	for _, id := range online[:count] {
		switch {
		case id == cg.mainDisplay():
			ids = slices.Insert(ids, 0, id)
		case cg.mirrors(id) == 0:
			ids = append(ids, id)
		}
	}
	return ids
}

func monitorOf(id uint32) screen.Monitor {
	m := screen.Monitor{Name: "display " + strconv.FormatUint(uint64(id), 10), Bounds: cg.displayBounds(id).whole(), Scale: 1}
	mode := cg.displayMode(id)
	defer mode.release()
	if mode != 0 && cg.modeWidth(mode) > 0 {
		m.Scale = float64(cg.modePixelWidth(mode)) / float64(cg.modeWidth(mode))
	}
	return m
}
