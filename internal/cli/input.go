package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models/chat"
)

const (
	maxPiped = 8 << 20
	maxImage = 16 << 20
)

// readPiped returns the text on stdin, unless that is a terminal.
func (a *app) readPiped(ctx context.Context) (string, error) {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return "", nil
	}
	var piped bytes.Buffer
	read := make(chan error, 1)
	go func() {
		_, err := piped.ReadFrom(io.LimitReader(os.Stdin, maxPiped+1))
		read <- err
	}()
	for hint := time.After(3 * time.Second); ; {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-hint:
			a.notify("Waiting for the end of the piped input. If there is none, add </dev/null.")
		case err := <-read:
			if err != nil {
				return "", err
			}
			return decodePiped(piped.Bytes())
		}
	}
}

func decodePiped(data []byte) (string, error) {
	if len(data) > maxPiped {
		return "", feature.Usagef("the piped input is over %d MiB; save it to a file and name that in the task", maxPiped>>20)
	}
	file, err := textfile.Parse(data)
	if err != nil {
		return "", feature.Usagef("the piped input is not text; for a picture use --image FILE")
	}
	return file.Text, nil
}

func readImages(paths []string) ([]chat.Image, error) {
	var images []chat.Image
	for _, path := range paths {
		image, err := readImage(path)
		if err != nil {
			return nil, feature.Usagef("--image %v", err)
		}
		images = append(images, image)
	}
	return images, nil
}

// readImage's errors begin with the path.
func readImage(path string) (chat.Image, error) {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxImage || !info.Mode().IsRegular()) {
		return chat.Image{}, fmt.Errorf("%s: give a picture file of at most %d MiB", path, maxImage>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return chat.Image{}, fmt.Errorf("%s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	mime := http.DetectContentType(data)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/webp", "image/gif"}, mime) {
		return chat.Image{}, fmt.Errorf("%s: that is %s; give a PNG, JPEG, WebP or GIF file", path, mime)
	}
	return chat.Image{MIME: mime, Data: data}, nil
}
