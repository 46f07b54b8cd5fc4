package audio

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"strconv"
)

// Opus encodes mono samples as Ogg Opus, the form that messengers show as a voice note.
func (d Decoder) Opus(ctx context.Context, rate int, samples []float32) ([]byte, error) {
	raw, err := binary.Append(nil, binary.LittleEndian, samples)
	if err != nil {
		return nil, err
	}
	// With no encoder named, a build without libopus takes ffmpeg's own, which wants 48 kHz and counts as experimental.
	cmd := d.command("-hide_banner", "-nostats", "-loglevel", "level+error", "-f", "f32le", "-ar", strconv.Itoa(rate), "-ac", "1", "-i", "pipe:0",
		"-ar", "48000", "-b:a", "32k", "-strict", "experimental", "-f", "opus", "pipe:1")
	cmd.Stdin = bytes.NewReader(raw)
	data, said, err := d.collect(ctx, cmd, "")
	if err != nil && said != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("ffmpeg could not write Opus (%s); `oa doctor` checks it", cmp.Or(said.firstError, err.Error()))
	}
	return data, err
}
