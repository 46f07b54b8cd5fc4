package picture

import (
	"bytes"
	"encoding/binary"
	"image"
)

const exifPrefix = "Exif\x00\x00"

func jpegEXIF(data []byte) []byte {
	const app1, startOfScan = 0xe1, 0xda
	for rest := data[2:]; len(rest) >= 4 && rest[0] == 0xff && rest[1] != startOfScan; {
		if rest[1] == 0xff {
			rest = rest[1:]
			continue
		}
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			break
		}
		if rest[1] == app1 && bytes.HasPrefix(rest[4:end], []byte(exifPrefix)) {
			return rest[4:end]
		}
		rest = rest[end:]
	}
	return nil
}

func pngEXIF(data []byte) []byte {
	for rest := data[8:]; len(rest) >= 12; {
		size := uint64(binary.BigEndian.Uint32(rest))
		if size > uint64(len(rest)-12) {
			break
		}
		if string(rest[4:8]) == "eXIf" {
			return rest[8 : 8+size]
		}
		rest = rest[12+size:]
	}
	return nil
}

func webpEXIF(data []byte) []byte { return riffChunk(data[riffHeader:], "EXIF") }

// orientation is 1 where the tags are missing or damaged, as viewers have it.
func orientation(tiff []byte) int {
	const orientationTag, entrySize, long = 0x0112, 12, 4
	if tiff = bytes.TrimPrefix(tiff, []byte(exifPrefix)); len(tiff) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	first := uint64(order.Uint32(tiff[4:]))
	if first+2 > uint64(len(tiff)) {
		return 1
	}
	for n, rest := order.Uint16(tiff[first:]), tiff[first+2:]; n > 0 && len(rest) >= entrySize; n, rest = n-1, rest[entrySize:] {
		value := uint32(order.Uint16(rest[8:]))
		if order.Uint16(rest[2:]) == long {
			value = order.Uint32(rest[8:])
		}
		if order.Uint16(rest) == orientationTag && value >= 1 && value <= 8 {
			return int(value)
		}
	}
	return 1
}

func upright(stored *image.RGBA, orientation int) *image.RGBA {
	if orientation == 1 {
		return stored
	}
	w, h := stored.Rect.Dx(), stored.Rect.Dy()
	// The stored picture is walked from the corner that is shown top left.
	corner, across, down := 0, 4, stored.Stride
	if orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 {
		corner, across = (w-1)*across, -across
	}
	if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
		corner, down = corner+(h-1)*down, -down
	}
	if orientation >= 5 {
		w, h, across, down = h, w, down, across
	}
	shown := image.NewRGBA(image.Rect(0, 0, w, h))
	for y := range h {
		for x := range w {
			*(*[4]byte)(shown.Pix[y*shown.Stride+4*x:]) = [4]byte(stored.Pix[corner+y*down+x*across:])
		}
	}
	return shown
}
