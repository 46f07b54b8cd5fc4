package x11

import (
	"fmt"
	"image"
	"math/bits"
	"slices"

	"github.com/jezek/xgb/xproto"
)

// A pixelFormat is how the server writes the screen's pixels.
type pixelFormat struct {
	// size and rowUnit are in bytes.
	size, rowUnit int
	bigEndian     bool
	// masks are those of red, green and blue.
	masks [3]uint32
}

func (d *Display) pixelFormat() (pixelFormat, error) {
	s := d.setup.Roots[d.address.screen]
	format := slices.IndexFunc(d.setup.PixmapFormats, func(f xproto.Format) bool { return f.Depth == s.RootDepth })
	for _, depth := range s.AllowedDepths {
		for _, v := range depth.Visuals {
			if v.VisualId == s.RootVisual && v.Class >= xproto.VisualClassTrueColor && format >= 0 {
				f := d.setup.PixmapFormats[format]
				return pixelFormat{
					size: int(f.BitsPerPixel) / 8, rowUnit: int(f.ScanlinePad) / 8,
					bigEndian: d.setup.ImageByteOrder == xproto.ImageOrderMSBFirst, masks: [3]uint32{v.RedMask, v.GreenMask, v.BlueMask},
				}, nil
			}
		}
	}
	return pixelFormat{}, fmt.Errorf("the screen has a palette of %d bits, which oa cannot read; start the X server at depth 24", s.RootDepth)
}

func (f pixelFormat) stride(width int) int {
	return (width*f.size + f.rowUnit - 1) / f.rowUnit * f.rowUnit
}

func (f pixelFormat) decode(data []byte, size image.Point) *image.RGBA {
	picture := image.NewRGBA(image.Rectangle{Max: size})
	decodeRow := f.decodeAny
	if f.size == 4 && !f.bigEndian && f.masks == [3]uint32{0xff0000, 0xff00, 0xff} {
		decodeRow = decodeBGRX
	}
	for y := range size.Y {
		decodeRow(picture.Pix[y*picture.Stride:][:picture.Stride], data[y*f.stride(size.X):])
	}
	return picture
}

// decodeBGRX is for the format of nearly every screen. It takes two pixels at a time.
func decodeBGRX(to, from []byte) {
	const low, green, opaque = 0x000000ff_000000ff, 0x0000ff00_0000ff00, 0xff000000_ff000000
	for ; len(to) >= 8 && len(from) >= 8; to, from = to[8:], from[8:] {
		two := order.Uint64(from)
		order.PutUint64(to, two>>16&low|two&green|two&low<<16|opaque)
	}
	if len(to) > 0 {
		to[0], to[1], to[2], to[3] = from[2], from[1], from[0], 0xff
	}
}

func (f pixelFormat) decodeAny(to, from []byte) {
	for ; len(to) > 0; to, from = to[4:], from[f.size:] {
		var pixel uint32
		for i, b := range from[:f.size] {
			if f.bigEndian {
				i = f.size - 1 - i
			}
			pixel |= uint32(b) << (8 * i)
		}
		for channel, mask := range f.masks {
			shift := bits.TrailingZeros32(mask)
			full := mask >> shift
			to[channel] = byte((pixel&mask>>shift*0xff + full/2) / full)
		}
		to[3] = 0xff
	}
}
