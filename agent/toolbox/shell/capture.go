package shell

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/oa/oa/internal/proc"
)

// captureHalf is how much is kept of each end of a command's output.
const captureHalf = 2 << 20

// A capture is a writer that keeps the head and the tail of endless output.
type capture struct {
	mu    sync.Mutex
	head  []byte
	tail  proc.Tail
	total int64
	// rest sums up what came after head.
	rest hash.Hash
}

func newCapture() *capture { return &capture{tail: proc.Tail{Size: captureHalf}, rest: sha256.New()} }

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := min(len(p), captureHalf-len(c.head))
	c.head = append(c.head, p[:n]...)
	_, _ = c.tail.Write(p[n:])
	c.rest.Write(p[n:])
	c.total += int64(len(p))
	return len(p), nil
}

func (c *capture) text() (text string, truncated bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	head, tail := string(c.head), string(c.tail.Bytes())
	if missing := c.total - int64(len(head)+len(tail)); missing > 0 {
		return fmt.Sprintf("%s\n[%d bytes not kept]\n%s", head, missing, tail), true
	}
	return head + tail, false
}

func (c *capture) restDigest() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.rest.Sum(nil)
}

// recentBytes is how much of the output's end is searched for its last lines.
const recentBytes = 16 << 10

// recent returns the end of the output so far as plain text. It begins at a line's start, and
// stops before a character or an escape sequence that is half written.
func (c *capture) recent() string {
	c.mu.Lock()
	end := c.tail.Last(recentBytes)
	raw := string(c.head[max(len(c.head)+len(end)-recentBytes, 0):]) + string(end)
	cut := c.total > int64(len(raw))
	c.mu.Unlock()
	if cut {
		start := strings.IndexAny(raw, "\r\n")
		if start < 0 {
			return ""
		}
		raw = strings.TrimPrefix(raw[start+1:], "\n")
	}
	for at := max(len(raw)-utf8.UTFMax, 0); at < len(raw); at++ {
		if !utf8.FullRuneInString(raw[at:]) {
			raw = raw[:at]
		}
	}
	return plainText(openEscape().ReplaceAllString(raw, ""))
}

// openEscape matches a sequence that the text ends in the middle of.
var openEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b\n]*\x1b?|[ -/]*)$`)
})

// escapes matches a terminal's control sequences: CSI, strings such as a title or a link, and short ones.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])`)
})

// plainText returns what a terminal would leave on the screen, as valid UTF-8.
func plainText(raw string) string {
	raw = strings.ToValidUTF8(raw, "\uFFFD")
	if strings.Contains(raw, "\x1b") {
		raw = escapes().ReplaceAllString(raw, "")
	}
	if strings.Contains(raw, "\r") {
		lines := strings.Split(raw, "\n")
		for i, line := range lines {
			// A progress bar redraws its line. Only its last state matters.
			line = strings.TrimRight(line, "\r")
			lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
		}
		raw = strings.Join(lines, "\n")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == 0:
			// It separates the names in `find -print0` and its kin.
			return ' '
		case r < ' ' && r != '\n' && r != '\t', r >= 0x7f && r <= 0x9f:
			return -1
		}
		return r
	}, raw)
}
