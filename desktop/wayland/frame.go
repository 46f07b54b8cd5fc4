//go:build linux

package wayland

import (
	"encoding/binary"
	"image"
)

// A transform is wl_output's: what was done to the upright picture to get the monitor's own.
// That is a flip from left to right if bit 2 is set, and then as many quarter turns anticlockwise as the low bits say.
type transform uint32

// size converts in either direction.
func (t transform) size(s image.Point) image.Point {
	if t&1 != 0 {
		return image.Pt(s.Y, s.X)
	}
	return s
}

// apply returns where a pixel of an upright picture of that size went.
func (t transform) apply(p, size image.Point) image.Point {
	if t&4 != 0 {
		p.X = size.X - 1 - p.X
	}
	for range t & 3 {
		p, size = image.Pt(p.Y, size.X-1-p.X), image.Pt(size.Y, size.X)
	}
	return p
}

// A pixelLayout gives the shift to the top eight bits of each colour in a little-endian pixel.
type pixelLayout struct {
	bytes            int
	red, green, blue uint8
}

func layoutOfFormat(format uint32) (pixelLayout, bool) {
	// wl_shm numbers two formats itself, and calls the others by their four letters.
	switch string(binary.LittleEndian.AppendUint32(nil, format)) {
	case "\x00\x00\x00\x00", "\x01\x00\x00\x00", "AR24", "XR24":
		return pixelLayout{4, 16, 8, 0}, true
	case "AB24", "XB24":
		return pixelLayout{4, 0, 8, 16}, true
	case "RA24", "RX24":
		return pixelLayout{4, 24, 16, 8}, true
	case "BA24", "BX24":
		return pixelLayout{4, 8, 16, 24}, true
	case "AR30", "XR30":
		return pixelLayout{4, 22, 12, 2}, true
	case "AB30", "XB30":
		return pixelLayout{4, 2, 12, 22}, true
	case "RG24":
		return pixelLayout{3, 16, 8, 0}, true
	case "BG24":
		return pixelLayout{3, 0, 8, 16}, true
	}
	return pixelLayout{}, false
}

// A frame is a monitor's pixels as the compositor keeps them.
type frame struct {
	format    uint32
	proposed  bool
	size      image.Point
	stride    int
	transform transform
	// inverted is set when the rows run upwards.
	inverted bool
	data     []byte
	release  func()
}

// offset returns where a pixel of the upright picture is in data.
func (f *frame) offset(p image.Point, bytes int) int {
	p = f.transform.apply(p, f.transform.size(f.size))
	if f.inverted {
		p.Y = f.size.Y - 1 - p.Y
	}
	return p.Y*f.stride + p.X*bytes
}

// picture returns a part of the upright picture.
func (f *frame) picture(crop image.Rectangle) *image.RGBA {
	layout, _ := layoutOfFormat(f.format)
	picture := image.NewRGBA(image.Rectangle{Max: crop.Size()})
	step := f.offset(image.Pt(1, 0), layout.bytes) - f.offset(image.Point{}, layout.bytes)
	for y := range crop.Dy() {
		from := f.offset(crop.Min.Add(image.Pt(0, y)), layout.bytes)
		for row := picture.Pix[y*picture.Stride:][:picture.Stride]; len(row) >= 4; row, from = row[4:], from+step {
			var pixel uint32
			if layout.bytes == 4 {
				pixel = binary.LittleEndian.Uint32(f.data[from:])
			} else {
				pixel = uint32(binary.LittleEndian.Uint16(f.data[from:])) | uint32(f.data[from+2])<<16
			}
			row[0], row[1], row[2], row[3] = byte(pixel>>layout.red), byte(pixel>>layout.green), byte(pixel>>layout.blue), 0xff
		}
	}
	return picture
}
