package logfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

// A Reader gives each line of the log once, oldest first.
type Reader struct {
	path string
	// file is being read, and has or will get this number. partial is the start of a line that has no end yet.
	file    *os.File
	number  int
	partial []byte
}

// NewReader returns a Reader at the start of the oldest file. It must be closed.
func NewReader(path string) *Reader { return &Reader{path: path, number: -1} }

// Close lets go of the open file.
func (r *Reader) Close() {
	if r.file != nil {
		_ = r.file.Close()
		r.file = nil
	}
}

// Lines returns those that have been written since the last call.
func (r *Reader) Lines() (lines []string, err error) {
	for {
		if r.file == nil {
			if err := r.openNext(); err != nil || r.file == nil {
				return lines, err
			}
		}
		// Asked first: a file that was full before the read has no more to come.
		ended := !isAt(r.file, r.path)
		text, err := r.drain(ended)
		for line := range strings.Lines(text) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
		if err != nil || !ended {
			return lines, err
		}
		r.Close()
	}
}

func (r *Reader) drain(ended bool) (string, error) {
	at, _ := r.file.Seek(0, io.SeekCurrent)
	if info, err := r.file.Stat(); err == nil && info.Size() < at {
		// The owner has emptied it.
		_, _ = r.file.Seek(0, io.SeekStart)
	}
	data, err := io.ReadAll(r.file)
	data = append(r.partial, data...)
	end := len(data)
	if !ended {
		end = bytes.LastIndexByte(data, '\n') + 1
	}
	r.partial = slices.Clone(data[end:])
	return string(data[:end]), err
}

// openNext leaves r.file nil when no file follows yet.
func (r *Reader) openNext() error {
	for {
		numbers := rotated(r.path)
		number, path := nextNumber(numbers), r.path
		if at := slices.IndexFunc(numbers, func(n int) bool { return n > r.number }); at >= 0 {
			number, path = numbers[at], numbered(r.path, numbers[at])
		}
		file, err := open(path, os.O_RDONLY)
		if !slices.Equal(numbers, rotated(r.path)) {
			// The files moved meanwhile, so this may not be the next.
			if err == nil {
				_ = file.Close()
			}
			continue
		}
		switch {
		case err == nil:
			r.file, r.number = file, number
		case !errors.Is(err, fs.ErrNotExist):
			return err
		case path != r.path:
			r.number = number
			continue
		default:
			// The file in use was deleted, and the next one gets its number.
			r.number = number - 1
		}
		return nil
	}
}

// Since drops the lines of the entries before a time. A crash's trace has no time, and counts as
// of the entry that follows it, or as of the log's last change.
func (r *Reader) Since(since time.Time, lines []string) []string {
	first := 0
	for i, line := range lines {
		at, stamped := stampOf(line)
		if stamped && !at.Before(since) {
			return lines[first:]
		}
		if stamped || i == first && strings.HasPrefix(line, continuation) {
			first = i + 1
		}
	}
	if info, err := os.Stat(r.path); err != nil || info.ModTime().Before(since) {
		return nil
	}
	return lines[first:]
}
