package wire

import (
	"errors"
	"image"

	"github.com/klauspost/compress/snappy"

	"github.com/oa/oa/senses/ocr"
)

// Read returns the text in a picture.
const Read Op[ReadRequest, None, []ocr.Line] = "read"

// A ReadRequest brings its picture, since a screen's content must not lie about in a file.
type ReadRequest struct {
	Parts   Parts   `json:"parts"`
	Picture Picture `json:"picture"`
}

// A Picture is RGBA pixels in Snappy, which packs a screen many times faster than PNG does.
type Picture struct {
	Size   image.Point `json:"size"`
	Pixels []byte      `json:"pixels"`
}

// Pack takes a picture with no gaps between its rows.
func Pack(img *image.RGBA) Picture {
	size := img.Rect.Size()
	return Picture{size, snappy.Encode(nil, img.Pix[:4*size.X*size.Y])}
}

// Unpack returns a picture that starts at 0,0.
func (p Picture) Unpack() (*image.RGBA, error) {
	pixels, err := snappy.Decode(nil, p.Pixels)
	if err == nil && (p.Size.X <= 0 || p.Size.Y <= 0 || len(pixels) != 4*p.Size.X*p.Size.Y) {
		err = errors.New("the picture's pixels do not fit its size")
	}
	return &image.RGBA{Pix: pixels, Stride: 4 * p.Size.X, Rect: image.Rectangle{Max: p.Size}}, err
}
