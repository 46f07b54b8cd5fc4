package audio

import (
	"bytes"
	"os"
)

const (
	oggMark = "OggS"
	// A page's header ends with the number of its segments, whose lengths follow.
	oggHeader, oggFlags, oggLastPage = 27, 5, 4
	longestOggPage                   = oggHeader + 255 + 255*255
)

// unfinishedOgg reports whether a file is an Ogg stream that lacks its last page. Ogg gives no length, so ffmpeg cannot tell.
func unfinishedOgg(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	mark := make([]byte, len(oggMark))
	info, err := file.Stat()
	if _, readErr := file.ReadAt(mark, 0); err != nil || readErr != nil || string(mark) != oggMark {
		return false
	}
	tail := make([]byte, min(info.Size(), longestOggPage))
	if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
		return false
	}
	page := tail[max(0, bytes.LastIndex(tail, []byte(oggMark+"\x00"))):]
	if len(page) < oggHeader || page[oggFlags]&oggLastPage == 0 {
		return true
	}
	size := oggHeader + int(page[oggHeader-1])
	for _, length := range page[oggHeader:min(size, len(page))] {
		size += int(length)
	}
	return size > len(page)
}
