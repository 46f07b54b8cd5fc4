// Package heif unpacks a HEIC or AVIF picture into a video stream that any ffmpeg decodes. An ffmpeg before version 7 cannot
// open HEIC, and a later one may give a single tile of the dozens in which a phone stores a photograph. It decodes no pixel.
package heif

import (
	"bytes"
	"errors"
	"fmt"
	"image"
)

// A Picture is a file's main one.
type Picture struct {
	// Stream has a frame for each tile, row by row. Format is ffmpeg's name for it.
	Stream        []byte
	Format        string
	Columns, Rows int
	// Filters are ffmpeg's that make the upright picture of the joined tiles.
	Filters []string
}

var errDamaged = errors.New("the picture is cut off or damaged")

// Is reports whether a file that begins with head is one for Unpack.
func Is(head []byte) bool {
	switch string(open(head, "ftyp").take(4)) {
	case "heic", "heix", "heim", "heis", "mif1", "msf1", "avif", "avis":
		return true
	}
	return false
}

// Unpack takes any bytes. Its work and its result are in proportion to their number.
func Unpack(file []byte) (Picture, error) {
	meta := open(file, "meta")
	meta.header()
	all, primary := readItems(file, meta.rest), open(meta.rest, "pitm")
	version, _ := primary.header()
	id := primary.number(width(version > 0))
	main := all[id]
	if main == nil || len(main.extents) == 0 {
		return Picture{}, errDamaged
	}
	p, tiles := Picture{Columns: 1, Rows: 1}, []uint64{id}
	if main.kind == "grid" {
		grid := cursor{rest: main.extents[0]}
		grid.take(2)
		p.Rows, p.Columns, tiles = int(grid.number(1))+1, int(grid.number(1))+1, main.tiles
	}
	if len(tiles) != p.Rows*p.Columns {
		return Picture{}, errDamaged
	}
	for _, id := range tiles {
		// Each tile repeats its decoder's settings, and could name all of the file as its own.
		if err := p.add(all[id], 2*len(file)+1<<20); err != nil {
			return Picture{}, err
		}
	}
	p.Filters = filtersOf(main)
	return p, nil
}

func (p *Picture) add(tile *item, limit int) error {
	if tile == nil || len(tile.extents) == 0 {
		return errDamaged
	}
	size := len(p.Stream)
	for _, extent := range tile.extents {
		size += len(extent)
	}
	if size > limit {
		return errDamaged
	}
	data := cursor{rest: bytes.Join(tile.extents, nil)}
	switch tile.kind {
	case "av01":
		// A frame begins with exactly one of these, which a file may leave out.
		delimiter := []byte{0x12, 0}
		p.Format, p.Stream = "obu", append(append(p.Stream, delimiter...), bytes.TrimPrefix(data.rest, delimiter)...)
		return nil
	case "hvc1":
		p.Format = "hevc"
		return p.addHEVC(tile.property("hvcC"), &data)
	}
	return fmt.Errorf("the picture is coded as %q, and only HEVC and AV1 are read", tile.kind)
}

// addHEVC puts start codes where the file has lengths.
func (p *Picture) addHEVC(settings, data *cursor) error {
	addUnit := func(from *cursor, lengthSize uint64) {
		if unit := from.take(from.number(lengthSize)); len(unit) > 0 {
			p.Stream = append(append(p.Stream, 0, 0, 0, 1), unit...)
		}
	}
	settings.take(21)
	lengthSize := settings.number(1)&3 + 1
	for range settings.number(1) {
		settings.take(1)
		for count := settings.number(2); count > 0 && !settings.short; count-- {
			addUnit(settings, 2)
		}
	}
	for len(data.rest) > 0 {
		addUnit(data, lengthSize)
	}
	if settings.short || data.short {
		return errDamaged
	}
	return nil
}

// filtersOf cuts off what fills the last tiles, and then goes by the order of the properties, as the standard has it.
func filtersOf(main *item) (filters []string) {
	extent := main.property("ispe")
	extent.header()
	if size := image.Pt(int(extent.number(4)), int(extent.number(4))); size.X > 0 && size.Y > 0 {
		filters = append(filters, fmt.Sprintf("crop=%d:%d:0:0:exact=1", size.X, size.Y))
	}
	for _, p := range main.properties {
		c := cursor{rest: p.content}
		switch p.kind {
		case "clap":
			next := func() float64 { return float64(int32(c.number(4))) / float64(max(c.number(4), 1)) } //nolint:gosec // It is stored signed.
			filters = append(filters, fmt.Sprintf("crop=%f:%f:(iw-ow)/2%+f:(ih-oh)/2%+f:exact=1", next(), next(), next(), next()))
		case "irot":
			filters = append(filters, [...]string{"null", "transpose=cclock", "hflip,vflip", "transpose=clock"}[c.number(1)&3])
		case "imir":
			filters = append(filters, [...]string{"vflip", "hflip"}[c.number(1)&1])
		}
	}
	return filters
}
