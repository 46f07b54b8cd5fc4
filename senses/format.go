package senses

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// A Format is a way to write a transcript, a segment at a time.
type Format string

// The formats.
const (
	Text Format = "text"
	// Timed is Text with the time before each line.
	Timed Format = "timed"
	SRT   Format = "srt"
	VTT   Format = "vtt"
)

// Heading is what comes before the first segment.
func (f Format) Heading() string {
	if f == VTT {
		return "WEBVTT\n\n"
	}
	return ""
}

// Entry writes a segment. The first has the number 1.
func (f Format) Entry(number int, s Segment) string {
	switch f {
	case Timed:
		return fmt.Sprintf("[%s] %s\n", Clock(time.Duration(s.Start*float64(time.Second))), s.Text)
	case SRT:
		return fmt.Sprintf("%d\n%s --> %s\n%s\n\n", number, cueTime(s.Start, ','), cueTime(s.End, ','), strings.ReplaceAll(s.Text, "-->", "->"))
	case VTT:
		text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(s.Text)
		return fmt.Sprintf("%s --> %s\n%s\n\n", cueTime(s.Start, '.'), cueTime(s.End, '.'), text)
	}
	return s.Text + "\n"
}

func cueTime(seconds float64, point rune) string {
	ms := int64(math.Round(seconds * 1000))
	return fmt.Sprintf("%02d:%02d:%02d%c%03d", ms/3_600_000, ms/60_000%60, ms/1000%60, point, ms%1000)
}

// Clock writes a time as a player shows it.
func Clock(d time.Duration) string {
	s := int64(d / time.Second)
	if s < 3600 {
		return fmt.Sprintf("%d:%02d", s/60, s%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}

// String gives the position, and its share of the whole where that is known.
func (p Progress) String() string {
	if p.Total <= 0 {
		return Clock(p.Done)
	}
	return fmt.Sprintf("%3d%%  %s of %s", int(100*p.Share()), Clock(min(p.Done, p.Total)), Clock(p.Total))
}

// Share is from 0 to 1, and 0 while the whole is unknown.
func (p Progress) Share() float64 {
	if p.Total <= 0 {
		return 0
	}
	return min(1, float64(p.Done)/float64(p.Total))
}
