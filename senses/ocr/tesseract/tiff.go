package tesseract

import (
	"encoding/binary"
	"image"
)

// tiff writes uncompressed pages. It is the one format in which a single process takes many pictures from a pipe.
func tiff(pages []*image.Gray) []byte {
	const (
		width, height, bitsPerSample, compression, photometric, dataOffset, rowsPerStrip, dataSize = 256, 257, 258, 259, 262, 273, 278, 279
		long, none, blackIsZero                                                                    = 4, 1, 1
	)
	order := binary.LittleEndian
	file := []byte("II*\x00\x00\x00\x00\x00")
	for _, page := range pages {
		// The last four bytes are the place for the offset of the next directory.
		link, data := len(file)-4, len(file)
		file = append(append(file, page.Pix...), make([]byte, len(page.Pix)%2)...)
		order.PutUint32(file[link:], uint32(len(file)))
		tags := [][2]int{
			{width, page.Rect.Dx()}, {height, page.Rect.Dy()}, {bitsPerSample, 8}, {compression, none},
			{photometric, blackIsZero}, {dataOffset, data}, {rowsPerStrip, page.Rect.Dy()}, {dataSize, len(page.Pix)},
		}
		file = order.AppendUint16(file, uint16(len(tags)))
		for _, tag := range tags {
			file = order.AppendUint16(order.AppendUint16(file, uint16(tag[0])), long)
			file = order.AppendUint32(order.AppendUint32(file, 1), uint32(tag[1]))
		}
		file = order.AppendUint32(file, 0)
	}
	return file
}
