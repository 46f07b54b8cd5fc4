package audio

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
)

// A WAV writes mono samples as 16-bit PCM, as they come.
type WAV struct {
	out     io.Writer
	rate    int
	started bool
	bytes   int64
}

// NewWAV returns a writer of samples at this rate. Close completes the file.
func NewWAV(out io.Writer, rate int) *WAV { return &WAV{out: out, rate: rate} }

// Write adds samples, clipped to ±1.
func (w *WAV) Write(samples []float32) error {
	var data []byte
	if !w.started {
		w.started, data = true, w.header(math.MaxUint32)
	}
	for _, sample := range samples {
		data = binary.LittleEndian.AppendUint16(data, uint16(int16(math.Round(float64(max(-1, min(sample, 1)))*math.MaxInt16))))
	}
	w.bytes += 2 * int64(len(samples))
	_, err := w.out.Write(data)
	return err
}

// Close puts the length in the header, and leaves out open. In a pipe the length stays unknown, which players accept.
func (w *WAV) Close() error {
	if !w.started {
		_, err := w.out.Write(w.header(0))
		return err
	}
	if file, ok := w.out.(io.Seeker); !ok || !rewind(file) {
		return nil
	}
	_, err := w.out.Write(w.header(w.bytes))
	return err
}

func rewind(file io.Seeker) bool {
	_, err := file.Seek(0, io.SeekStart)
	return err == nil
}

func (w *WAV) header(data int64) []byte {
	const pcm, channels, sampleBytes, formatBytes, beforeData = 1, 1, 2, 16, 36
	header := struct {
		Riff                     [4]byte
		Size                     uint32
		Format                   [8]byte
		FormatSize               uint32
		Encoding, Channels       uint16
		Rate, ByteRate           uint32
		FrameSize, BitsPerSample uint16
		Data                     [4]byte
		DataSize                 uint32
	}{
		[4]byte([]byte("RIFF")), uint32(min(data+beforeData, math.MaxUint32)), [8]byte([]byte("WAVEfmt ")), formatBytes,
		pcm, channels, uint32(w.rate), uint32(w.rate * sampleBytes), sampleBytes, 8 * sampleBytes,
		[4]byte([]byte("data")), uint32(min(data, math.MaxUint32)),
	}
	var out bytes.Buffer
	_ = binary.Write(&out, binary.LittleEndian, header)
	return out.Bytes()
}
