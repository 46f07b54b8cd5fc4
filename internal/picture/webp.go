package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"slices"

	"golang.org/x/image/webp"
)

const riffHeader = 12

// riffChunk returns the content of the first chunk of a kind, or nil.
func riffChunk(chunks []byte, kind string) []byte {
	for len(chunks) >= 8 {
		end := 8 + uint64(binary.LittleEndian.Uint32(chunks[4:]))
		if end > uint64(len(chunks)) {
			break
		}
		if string(chunks[:4]) == kind {
			return chunks[8:end]
		}
		chunks = chunks[min(end+end%2, uint64(len(chunks))):]
	}
	return nil
}

func decodeWebP(data []byte) (img image.Image, err error) {
	var corner image.Point
	if frame := riffChunk(data[riffHeader:], "ANMF"); frame != nil {
		if data, corner, err = stillOf(data, frame); err != nil {
			return nil, err
		}
	}
	img, err = webp.Decode(bytes.NewReader(data))
	switch img := img.(type) {
	case *image.YCbCr:
		widenRange(img)
	case *image.NYCbCrA:
		widenRange(&img.YCbCr)
	}
	return moved(img, corner), err
}

// stillOf makes a file of one frame of an animation, since the decoder knows only stills.
func stillOf(animation, frame []byte) (still []byte, corner image.Point, err error) {
	const frameHeader, hasAlpha = 16, 0x10
	canvas, err := webp.DecodeConfig(bytes.NewReader(animation))
	if err != nil || len(frame) < frameHeader {
		return nil, corner, errors.New("its first frame has no header")
	}
	number := func(at int) int { return int(binary.LittleEndian.Uint32(frame[at:]) & 0xffffff) }
	corner = image.Pt(2*number(0), 2*number(3))
	// Only the canvas has been held against MaxPixels.
	if corner.X+number(6) >= canvas.Width || corner.Y+number(9) >= canvas.Height {
		return nil, corner, errors.New("its first frame is larger than the picture")
	}
	flags := make([]byte, 4)
	if riffChunk(frame[frameHeader:], "ALPH") != nil {
		flags[0] = hasAlpha
	}
	body := slices.Concat([]byte("WEBPVP8X\x0a\x00\x00\x00"), flags, frame[6:12], frame[frameHeader:])
	return append(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(body))), body...), corner, nil
}

func moved(img image.Image, by image.Point) image.Image {
	if img == nil || by == (image.Point{}) {
		return img
	}
	out := onCanvas(img, img.Bounds())
	out.Rect = out.Rect.Add(by)
	return out
}

// widenRange is needed since lossy WebP keeps to video's range of values, and package image reads them as JPEG's.
func widenRange(img *image.YCbCr) {
	var luma, chroma [256]uint8
	for v := range 256 {
		luma[v] = uint8(min(max(((v-16)*255+109)/219, 0), 255))
		chroma[v] = uint8(min(max((v-128)*255/224+128, 0), 255))
	}
	for i, v := range img.Y {
		img.Y[i] = luma[v]
	}
	for i := range img.Cb {
		img.Cb[i], img.Cr[i] = chroma[img.Cb[i]], chroma[img.Cr[i]]
	}
}
