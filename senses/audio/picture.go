package audio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/oa/oa/senses/heif"
)

// Picture decodes a HEIC, AVIF, TIFF, BMP, PNG, JPEG, GIF or WebP picture outside this process. It comes back as an upright PNG with
// no side over 4096 pixels. Of several pages it is the first, and an old ffmpeg does not turn a TIFF.
func (d Decoder) Picture(ctx context.Context, file []byte) ([]byte, error) {
	const (
		// mostPixels admits a photograph of 108 megapixels.
		mostPixels = 110_000_000
		fit        = "scale='max(1,iw*min(1,4096/max(iw,ih)))':'max(1,ih*min(1,4096/max(iw,ih)))'"
	)
	input := []string{"-format_whitelist", "tiff_pipe,bmp_pipe,png_pipe,gif,gif_pipe,jpeg_pipe,webp_pipe", "-max_pixels", strconv.Itoa(mostPixels)}
	var filters []string
	if heif.Is(file) {
		p, err := heif.Unpack(file)
		if err != nil {
			return nil, err
		}
		file, input = p.Stream, []string{"-f", p.Format, "-max_pixels", strconv.Itoa(mostPixels / p.Columns / p.Rows)}
		filters = append([]string{fmt.Sprintf("tile=%dx%d", p.Columns, p.Rows)}, p.Filters...)
	} else {
		// A TIFF has no parser that would find its end in a pipe.
		input = append(input, "-frame_size", strconv.Itoa(len(file)))
	}
	args := append([]string{"-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info", "-protocol_whitelist", "pipe", "-threads", "1"}, input...)
	cmd := d.command(append(args, "-i", "pipe:0", "-frames:v", "1", "-vf", strings.Join(append(filters, fit), ","),
		"-pix_fmt", "rgba", "-c:v", "png", "-compression_level", "1", "-f", "image2pipe", "pipe:1")...)
	cmd.Stdin = bytes.NewReader(file)
	data, said, err := d.collect(ctx, cmd, "")
	switch {
	case said == nil || ctx.Err() != nil:
		return nil, err
	case strings.Contains(said.firstError, "exceeds specified max pixel count"):
		return nil, fmt.Errorf("the picture has over %d million pixels; scale it down", mostPixels/1_000_000)
	// A tile that failed would be a black hole, or shift all that follow.
	case len(data) == 0 || said.damaged:
		return nil, errors.New("the picture cannot be decoded, so it may be cut off or damaged")
	}
	return data, nil
}
