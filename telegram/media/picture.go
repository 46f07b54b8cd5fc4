package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/sight"
	"github.com/oa/oa/models/chat"
)

// A picture stays in the conversation, so one is kept to about a thousand tokens, and those of a message to three.
const (
	mostPixels   = 1280 * 800
	sharedPixels = 3 * mostPixels
)

func (r *reader) readPicture(ctx context.Context, f *received) {
	data, converted := f.data, !isForDaemon(f)
	if converted {
		var err error
		if data, err = r.senses.Convert(ctx, r.caller, data); err != nil {
			f.failures = append(f.failures, plainf("%s. If it is sent as a photo and not as a file, Telegram converts it", r.explain(err)))
			return
		}
	}
	pixels, info, err := picture.Decode(data)
	switch {
	case err != nil:
		f.failures = append(f.failures, plainError{err})
		return
	case converted:
		r.keepCopy(f, pixels)
	default:
		f.say(fmt.Sprintf("It has %d×%d pixels.", info.Width, info.Height))
	}
	if f.extension == ".tiff" {
		f.say("If it has several pages, only the first was read.")
	}
	r.look(ctx, f, pixels, "It", 1)
}

// daemonPixels admits a phone's usual photograph. A file of some kilobytes can claim more, and cost 20 bytes for each.
const daemonPixels = 4096 * 4096

// isForDaemon is true for a header that cannot be read, since picture.Decode then stops there and says why.
func isForDaemon(f *received) bool {
	if !slices.Contains([]string{".jpg", ".png", ".gif", ".webp"}, f.extension) {
		return false
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(f.data))
	return err != nil || size.Width*size.Height <= daemonPixels
}

// keepCopy has the summary name a file that the tools can open.
func (r *reader) keepCopy(f *received, pixels image.Image) {
	data, err := picture.JPEG(pixels)
	if err != nil {
		return
	}
	stem := strings.TrimSuffix(filepath.Base(f.path), f.extension) + "-copy"
	path, err := r.shelf.put(r.folder, stem, ".jpg", data, keepFiles.Get(r.caller.Settings))
	if err != nil {
		r.lack(f, "No copy that tools can open was saved", err, false)
		return
	}
	r.shelf.release(path)
	f.say(fmt.Sprintf("Give tools its copy of %d×%d pixels, %s", pixels.Bounds().Dx(), pixels.Bounds().Dy(), r.named(path)))
}

// look gives the model one of a file's count pictures, or what stands in for that where it cannot see.
func (r *reader) look(ctx context.Context, f *received, img image.Image, subject string, count int) {
	if r.sees() {
		shown, err := shrunk(img, min(mostPixels, sharedPixels/r.files/count))
		if err != nil {
			f.failures = append(f.failures, err)
			return
		}
		f.known, r.Images = true, append(r.Images, shown)
		f.say(fmt.Sprintf("%s is attached as picture %d.", subject, len(r.Images)))
		return
	}
	text, unread := r.senses.Text(ctx, r.caller, img)
	description, unseen := r.senses.Describe(ctx, r.caller, img)
	hasText := strings.TrimSpace(text) != ""
	switch {
	case unseen == nil:
		f.show(subject+" shows, says a vision model:", clip(description, f.room/2))
	case errors.Is(unseen, sight.ErrNoModel):
		// Where the text says it all, as in a screenshot, the sender is not pressed to install more.
		absent := &feature.NeedsSetup{Feature: "desktop", Cause: errors.New("there is no vision model")}
		r.lack(f, subject+" could not be described", plainf("%v on the computer", absent), !hasText)
	default:
		r.lack(f, subject+" could not be described", unseen, true)
	}
	switch {
	case unread != nil:
		r.lack(f, "Its text could not be read", unread, true)
	case hasText:
		f.show("The text in it, by OCR:", text)
	default:
		f.say("No text was found in it.")
	}
}

// shrunk keeps a screenshot's small text sharp, and a photograph small.
func shrunk(img image.Image, pixels int) (chat.Image, error) {
	const longestSide, largestPNG = 4096, 256 << 10
	size := img.Bounds().Size()
	shrink := math.Sqrt(float64(size.X*size.Y) / float64(pixels))
	img = picture.Fit(img, min(int(float64(max(size.X, size.Y))/shrink), longestSide))
	data, err := picture.PNG(img)
	if err == nil && len(data) > largestPNG {
		data, err = picture.JPEG(img)
		return chat.Image{MIME: "image/jpeg", Data: data}, err
	}
	return chat.Image{MIME: "image/png", Data: data}, err
}
