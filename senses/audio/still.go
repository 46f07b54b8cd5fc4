package audio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// ErrNoPicture is the error for the stills of a recording that has only sound.
var ErrNoPicture = errors.New("it has no picture")

// A Still is one frame of a film.
type Still struct {
	At      time.Duration
	Picture image.Image
}

// leastApart keeps a short film from giving the same picture several times.
const leastApart = 2 * time.Second

// Stills returns at most count frames, each from the middle of an equal part of a film. They are upright, and at most 1280 pixels long.
func (d Decoder) Stills(ctx context.Context, path string, count int) ([]Still, error) {
	// The sandbox shows the file, and no link to it.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	first, length, err := d.still(ctx, path, 0)
	if err != nil {
		return nil, err
	}
	var stills []Still
	count = max(1, min(count, int(length/leastApart)))
	for i := range count {
		// A film that is cut off, or whose length is a false claim, still has its first frame.
		if still, _, err := d.still(ctx, path, length/time.Duration(2*count)*time.Duration(2*i+1)); err == nil {
			stills = append(stills, still)
		}
	}
	if len(stills) == 0 {
		return []Still{first}, nil
	}
	return stills, nil
}

func (d Decoder) still(ctx context.Context, path string, at time.Duration) (_ Still, length time.Duration, err error) {
	const (
		// mostPixels admits 8K, and no frame that is made to exhaust the memory.
		mostPixels = 8192 * 4352
		fit        = "scale='max(1,iw*sar*min(1,1280/max(iw*sar,ih)))':'max(1,ih*min(1,1280/max(iw*sar,ih)))'"
	)
	cmd := d.command("-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info",
		"-protocol_whitelist", "file", "-format_whitelist", containers+",gif", "-max_pixels", strconv.Itoa(mostPixels), "-threads", "2",
		"-ss", strconv.FormatFloat(at.Seconds(), 'f', 3, 64), "-i", "file:"+path,
		"-map", "0:V:0", "-frames:v", "1", "-vf", fit, "-pix_fmt", "rgb24", "-c:v", "png", "-compression_level", "1", "-f", "image2pipe", "pipe:1")
	data, said, err := d.collect(ctx, cmd, path)
	switch {
	case said == nil || ctx.Err() != nil:
		return Still{}, 0, err
	case len(data) > 0:
		picture, err := png.Decode(bytes.NewReader(data))
		return Still{at, picture}, said.duration, err
	case !said.opened:
		return Still{}, 0, said.refusal(err)
	case !said.video:
		return Still{}, 0, ErrNoPicture
	}
	return Still{}, 0, errors.New("its picture cannot be decoded, so it may be cut off or damaged")
}

// collect runs an ffmpeg whose output is small. The log is nil if it did not start.
func (d Decoder) collect(ctx context.Context, cmd *exec.Cmd, recording string) ([]byte, *log, error) {
	var output bytes.Buffer
	stderr, messages := io.Pipe()
	cmd.Stdout, cmd.Stderr = &output, messages
	wait, err := d.start(ctx, cmd, recording)
	if err != nil {
		return nil, nil, fmt.Errorf("start ffmpeg: %w", err)
	}
	said := readLog(stderr)
	err = wait()
	_ = messages.Close()
	if <-said.ended; ctx.Err() != nil {
		return nil, said, context.Cause(ctx)
	}
	return output.Bytes(), said, err
}
