package logfile

import (
	"io"
	"log"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/internal/config/statefile"
)

const (
	maxFile  = 1 << 20
	maxEntry = 64 << 10
	// fullFiles is how many are kept beside the one in use.
	fullFiles = 4
)

// A Writer makes an entry of each Write. It is safe for concurrent use.
type Writer struct {
	path   string
	limit  int64
	redact func(string) string
	// echo gets the entries too, and opened is told of each file that is written to.
	echo   io.Writer
	opened func(*os.File)

	mu   sync.Mutex
	file *os.File
}

// Append opens the file in use, for the stderr of a daemon that has yet to call Capture.
func Append(path string) (*os.File, error) { return open(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND) }

// Capture sends this process's log, and its trace if it crashes, to path. Both still go to stderr too, unless that is the same file.
func Capture(path string, redact func(string) string) {
	w := &Writer{path: path, limit: maxFile, redact: redact, echo: os.Stderr}
	w.opened = func(file *os.File) { _ = debug.SetCrashOutput(file, debug.CrashOptions{}) }
	if isAt(os.Stderr, path) {
		w.echo, w.opened = io.Discard, func(file *os.File) { _ = setStderr(file) }
	}
	// A log that cannot be written must not keep the daemon from saying why, so its failures are dropped.
	_ = w.prepare(0)
	log.SetFlags(0)
	log.SetOutput(w)
}

func (w *Writer) Write(p []byte) (int, error) {
	text := strings.TrimRight(w.redact(string(p)), "\n")
	if len(text) > maxEntry {
		text = strings.ToValidUTF8(text[:maxEntry], "") + " [cut]"
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	entry := time.Now().Format(stampLayout) + " " + strings.ReplaceAll(text, "\n", "\n"+continuation) + "\n"
	err := w.prepare(len(entry))
	if err == nil {
		_, err = w.file.WriteString(entry)
	}
	if w.echo != nil {
		_, _ = io.WriteString(w.echo, entry)
	}
	return len(p), err
}

// prepare opens the file that has room for size bytes. It looks each time, since the owner or another program may have moved it.
func (w *Writer) prepare(size int) error {
	full := func() bool {
		info, err := os.Stat(w.path)
		return err == nil && info.Size() > 0 && info.Size()+int64(size) > w.limit
	}
	if full() {
		// A second daemon writes here while it finds out that it is one. A file that cannot be moved grows on, which loses nothing.
		_ = statefile.Locked(w.path+".lock", func() error {
			if !full() {
				return nil
			}
			return w.rotate()
		})
	}
	if w.file != nil && isAt(w.file, w.path) {
		return nil
	}
	file, err := Append(w.path)
	if err != nil {
		return err
	}
	if w.opened != nil {
		w.opened(file)
	}
	if w.file != nil {
		_ = w.file.Close()
	}
	w.file = file
	return nil
}

func (w *Writer) rotate() error {
	numbers := rotated(w.path)
	if err := os.Rename(w.path, numbered(w.path, nextNumber(numbers))); err != nil {
		return err
	}
	for _, n := range numbers[:max(len(numbers)+1-fullFiles, 0)] {
		_ = os.Remove(numbered(w.path, n))
	}
	return nil
}
