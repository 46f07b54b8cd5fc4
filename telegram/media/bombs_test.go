package media

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/oa/oa/internal/document/doctest"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/botapi"
)

func TestAHugePictureIsNotDecodedInTheDaemon(t *testing.T) {
	w := newWorld(t)
	data := w.png(1, 1)
	binary.BigEndian.PutUint64(data[16:], 8192<<32|8192)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	w.holds(quoted(w.read(admin, botapi.Message{Document: w.upload("poster.png", data)})), "copy of 40×30 pixels", "A grey cat.")
	w.fault = &feature.NeedsSetup{Feature: "voice", Cause: errors.New("ffmpeg is not installed")}
	w.holds(noted(w.read(admin, botapi.Message{Document: w.upload("poster.png", data)})), "oa setup voice", "sent as a photo")
}

func TestAnOfficeFileThatUnpacksToTooMuchIsNotOpened(t *testing.T) {
	w := newWorld(t)
	w.text = "It was opened."
	tag := "<p" + strings.Repeat(` a=""`, mostGrowth/4) + "/>"
	for _, part := range []string{"word/document.xml", "xl/workbook.xml"} {
		data := doctest.Zip(map[string]string{"[Content_Types].xml": "<Types/>", part: tag})
		r := w.read(admin, botapi.Message{Caption: "what is it?", Document: w.upload("offer", data)})
		if w.holds(noted(r), "unpacks to over 16 MB"); strings.Contains(quoted(r), w.text) {
			t.Errorf("%s was opened", part)
		}
	}
}
