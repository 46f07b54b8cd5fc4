package shell

import (
	"bytes"
	"sync"
	"unicode/utf8"
)

// taskLogSize is how much of a task's latest output is always kept.
const taskLogSize = 256 << 10

// A taskLog keeps the end of a stream and addresses it by offsets into the whole.
type taskLog struct {
	mu      sync.Mutex
	buf     []byte
	dropped int64
	// grew holds a token after a write.
	grew chan struct{}
}

func newTaskLog() *taskLog { return &taskLog{grew: make(chan struct{}, 1)} }

func (l *taskLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.buf = append(l.buf, p...)
	if excess := len(l.buf) - taskLogSize; excess > taskLogSize {
		l.buf = append(l.buf[:0], l.buf[excess:]...)
		l.dropped += int64(excess)
	}
	select {
	case l.grew <- struct{}{}:
	default:
	}
	return len(p), nil
}

func (l *taskLog) size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.dropped + int64(len(l.buf))
}

// page returns up to limit bytes from offset, or from the oldest that is kept,
// and the offset at which they start. It ends after a line, or else a character.
func (l *taskLog) page(offset int64, limit int) (text string, start int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	skip := min(max(0, offset-l.dropped), int64(len(l.buf)))
	rest := l.buf[skip:]
	if len(rest) > limit {
		if newline := bytes.LastIndexByte(rest[:limit], '\n'); newline >= 0 {
			limit = newline + 1
		} else {
			for i := 1; i < utf8.UTFMax && !utf8.RuneStart(rest[limit]); i++ {
				limit--
			}
		}
		rest = rest[:limit]
	}
	return string(rest), l.dropped + skip
}
