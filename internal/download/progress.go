package download

import (
	"fmt"
	"io"
	"time"
)

// A Progress shows one download of one or more files: as a redrawn line on a
// terminal, else as a line for each tenth or each half minute. A nil one shows nothing.
type Progress struct {
	out      io.Writer
	terminal bool
	label    string
	total    int64

	finished int64 // bytes of the files before the current one
	received int64 // bytes that came over the network, for the speed
	began    time.Time
	shownAt  time.Time
	shown    int64 // the position in the last line
}

// NewProgress starts showing a download of total bytes.
func NewProgress(out io.Writer, terminal bool, label string, total int64) *Progress {
	return &Progress{out: out, terminal: terminal, label: label, total: total}
}

// Close ends the display, leaving the cursor on a fresh line.
func (p *Progress) Close() {
	if p == nil || p.began.IsZero() {
		return
	}
	if p.finished > p.shown {
		p.show(p.finished, time.Now())
	}
	if p.terminal {
		fmt.Fprintln(p.out)
	}
}

func (p *Progress) finishFile(size int64) {
	if p != nil {
		p.finished += size
	}
}

// advance notes that fresh bytes have brought the current file to position.
func (p *Progress) advance(position, fresh int64, now time.Time) {
	if p == nil {
		return
	}
	if p.began.IsZero() {
		p.began, p.shownAt = now, now
	}
	p.received += fresh
	position += p.finished
	since := now.Sub(p.shownAt)
	nextTenth := p.total > 0 && position*10/p.total > p.shown*10/p.total
	if nextTenth || since >= 30*time.Second || p.terminal && since >= 200*time.Millisecond {
		p.show(position, now)
	}
}

func (p *Progress) show(position int64, now time.Time) {
	p.shown, p.shownAt = position, now
	line := Size(position)
	if p.total > 0 {
		line = fmt.Sprintf("%3d%%  %s of %s", min(100, position*100/p.total), line, Size(p.total))
	}
	if seconds := now.Sub(p.began).Seconds(); seconds >= 1 && p.received > 0 {
		speed := float64(p.received) / seconds
		line += ", " + Size(int64(speed)) + "/s"
		if position < p.total {
			line += fmt.Sprintf(", %s left", time.Duration(float64(p.total-position)/speed+1)*time.Second)
		}
	}
	if p.terminal {
		// A line that wraps cannot be redrawn, so the label is cut.
		fmt.Fprintf(p.out, "\r%.28s %s\x1b[K", p.label, line)
	} else {
		fmt.Fprintf(p.out, "%s %s\n", p.label, line)
	}
}
