package picture

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
)

// jpegQuality leaves small text free of ringing.
const jpegQuality = 90

// PNG encodes a picture, for speed rather than size.
func PNG(img image.Image) ([]byte, error) {
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, img)
	return out.Bytes(), err
}

// JPEG encodes a picture.
func JPEG(img image.Image) ([]byte, error) {
	var out bytes.Buffer
	err := jpeg.Encode(&out, img, &jpeg.Options{Quality: jpegQuality})
	return out.Bytes(), err
}
