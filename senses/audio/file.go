package audio

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// containers are the formats that hold their own sound. A playlist is none of them, since it names other files and hosts.
const containers = "wav,w64,flac,mp3,ogg,mov,matroska,aac,aiff,amr,asf,avi,caf,mpegts,mpeg"

const sampleBytes = 4

// A File is a recording that ffmpeg is decoding. It is a Reader.
type File struct {
	// Duration is the length that the file claims, or 0.
	Duration time.Duration

	path    string
	ctx     context.Context
	stop    context.CancelFunc
	wait    func() error
	pipes   []*os.File
	decoded *bufio.Reader
	log     *log
	samples int
	peak    float32
	// end is what Read returns once ffmpeg has exited.
	end error
}

// Open is for a file that can be trusted, since it runs ffmpeg in no sandbox.
func Open(ctx context.Context, ffmpeg, path string) (*File, error) {
	return Decoder{ffmpeg: ffmpeg}.Open(ctx, path)
}

// Open starts decoding the file's first sound track. Its errors say what is wrong, and leave naming the file to the caller.
func (d Decoder) Open(ctx context.Context, path string) (*File, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		err = Check(path)
	}
	if err == nil && d.box != nil {
		// The sandbox shows the file, and no link to it.
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil, err
	}
	f, err := d.decode(ctx, path, "")
	if unmixed, ok := errors.AsType[unknownLayout](err); ok {
		return d.decode(ctx, path, evenMix(unmixed.channels))
	}
	return f, err
}

// Check refuses a path that can hold no recording, without reading it.
func Check(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		var file *os.File
		if file, err = os.Open(path); err == nil {
			_ = file.Close()
		}
	}
	switch cause, failed := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("there is no such file")
	case failed:
		return fmt.Errorf("it cannot be read: %w", cause.Err)
	case info.IsDir():
		return errors.New("it is a folder; name the recordings in it")
	case !info.Mode().IsRegular():
		return errors.New("it is a pipe or a device; save the sound to a file first")
	case info.Size() == 0:
		return errors.New("the file is empty")
	}
	return nil
}

func evenMix(channels int) string {
	terms := make([]string, channels)
	for i := range terms {
		terms[i] = "c" + strconv.Itoa(i)
	}
	return "pan=mono|c0<" + strings.Join(terms, "+") + ","
}

func (d Decoder) decode(ctx context.Context, path, mix string) (*File, error) {
	running, stop := context.WithCancel(ctx)
	f := &File{path: path, ctx: ctx, stop: stop}
	// Filling the gaps in a track keeps the times true to the picture.
	cmd := d.command("-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info",
		"-protocol_whitelist", "file", "-format_whitelist", containers, "-i", "file:"+path,
		"-map", "0:a:0", "-af", mix+"aresample=async=1:first_pts=0", "-ac", "1", "-ar", strconv.Itoa(SampleRate), "-f", "f32le", "pipe:1")
	stdout, sound, outErr := os.Pipe()
	stderr, messages, logErr := os.Pipe()
	cmd.Stdout, cmd.Stderr, f.pipes = sound, messages, []*os.File{stdout, stderr}
	err := errors.Join(outErr, logErr)
	if err == nil {
		f.wait, err = d.start(running, cmd, path)
	}
	_, _ = sound.Close(), messages.Close()
	if err != nil {
		f.release()
		return nil, fmt.Errorf("start ffmpeg: %w", err)
	}
	f.decoded, f.log = bufio.NewReaderSize(stdout, 64<<10), readLog(stderr)
	if _, err := f.decoded.Peek(sampleBytes); err != nil {
		return nil, f.finish()
	}
	<-f.log.described
	f.Duration = f.log.duration
	return f, nil
}

// Read gives what a damaged file holds, and then io.EOF; see Damage.
func (f *File) Read(samples []float32) (int, error) {
	if f.end != nil {
		return 0, f.end
	}
	if _, err := f.decoded.Peek(sampleBytes); err != nil {
		return 0, f.finish()
	}
	n := min(len(samples), f.decoded.Buffered()/sampleBytes)
	data, _ := f.decoded.Peek(n * sampleBytes)
	for i := range n {
		// A file of floats may hold anything, and one NaN would stay in a model's state for good.
		samples[i] = 0
		if sample := math.Float32frombits(binary.LittleEndian.Uint32(data[i*sampleBytes:])); !math.IsNaN(float64(sample)) {
			samples[i] = max(-1, min(sample, 1))
		}
		f.peak = max(f.peak, samples[i], -samples[i])
	}
	f.samples += n
	_, err := f.decoded.Discard(len(data))
	return n, err
}

func (f *File) finish() error {
	<-f.log.ended
	err := f.wait()
	f.release()
	switch {
	case f.ctx.Err() != nil:
		f.end = context.Cause(f.ctx)
	case f.samples == 0:
		f.end = f.log.refusal(err)
	case err != nil && !f.log.damaged:
		f.end = fmt.Errorf("ffmpeg stopped after %s: %w", f.Position().Round(time.Second), err)
	default:
		f.end = io.EOF
	}
	return f.end
}

func (f *File) release() {
	f.stop()
	for _, pipe := range f.pipes {
		_ = pipe.Close()
	}
}

// Position is the length of what has been read.
func (f *File) Position() time.Duration { return Duration(f.samples) }

// Silent reports whether all that has been read is 60 dB or more below full scale.
func (f *File) Silent() bool { return f.peak < 0.001 }

// Damage says, once Read has returned io.EOF, what shows that the file is not whole. It is "" for a sound one.
func (f *File) Damage() string {
	if !errors.Is(f.end, io.EOF) {
		return ""
	}
	read := f.Position().Round(100 * time.Millisecond)
	// A film may well go on after its sound.
	short := !f.log.estimated && (f.log.damaged || !f.log.video) && f.Duration-read > time.Second/2
	switch {
	case short:
		return fmt.Sprintf("the file is cut off or damaged: only %s of its %s could be read", read, f.Duration.Round(100*time.Millisecond))
	case f.log.damaged || unfinishedOgg(f.path):
		return fmt.Sprintf("the file is cut off or damaged: %s could be read", read)
	}
	return ""
}

// Close ends ffmpeg.
func (f *File) Close() error {
	if f.end == nil {
		f.stop()
		_ = f.finish()
		f.end = fs.ErrClosed
	}
	return nil
}
