package win32

import "image"

// fromBGRX copies a top-down 32-bit bitmap, whose fourth byte means nothing. lit is false if it is all black.
func fromBGRX(bits []byte, size image.Point) (img *image.RGBA, lit bool) {
	img = image.NewRGBA(image.Rectangle{Max: size})
	var seen byte
	for i := 0; i < len(img.Pix); i += 4 {
		from, to := bits[i:i+4:i+4], img.Pix[i:i+4:i+4]
		to[0], to[1], to[2], to[3] = from[2], from[1], from[0], 0xff
		seen |= from[0] | from[1] | from[2]
	}
	return img, seen != 0
}
