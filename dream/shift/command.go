package shift

import (
	"bytes"
	"cmp"
	"io"
	"strings"
	"time"

	"github.com/oa/oa/dream/desk"
)

// A Command is shell text to run as a step. Its Maker is filled in, and with no Timeout it may take the time that is left.
type Command struct {
	desk.Command
	// Once is for a command that is not safe to repeat. If a crash or a pause cuts it short, its Status is Unknown.
	Once bool
	// Keep, when set, chooses lines of stdout for Exit.Lines. Stdout itself is not given again after a restart.
	Keep func(line string) bool
}

// Unknown is the Status of a command that began, and whose end nobody saw.
const Unknown = -1

// An Exit is how a command ended.
type Exit struct {
	desk.Exit
	// Lines are those that Keep chose. Beyond 256 KB, the first are dropped.
	Lines []string `json:",omitempty"`
	// Disturbed is set when the owner used oa while it ran, which may have spoilt a measurement.
	Disturbed bool `json:",omitempty"`
}

const (
	mostKept = 256 << 10
	// mostYields keeps an owner who never pauses from starving the work.
	mostYields = 6
)

// Exec is a step that runs a command. It lets a person who is at work go first, but once it has begun it is not interrupted for them.
// An error means that it did not run.
func (r *Run) Exec(name string, c Command) (Exit, error) {
	return journalled(r, name, func(s *step) (Exit, error) {
		if c.Once && s.Tries > 0 {
			s.recovered = true
			return Exit{Exit: desk.Exit{Status: Unknown, Output: "It was cut short, and is not run again."}}, nil
		}
		if err := cmp.Or(r.yield(), r.halted()); err != nil {
			return Exit{}, err
		}
		if c.Once {
			s.Tries++
			if err := s.note(); err != nil {
				return Exit{}, err
			}
		}
		kept := &sieve{keep: c.Keep}
		if c.Keep != nil {
			c.Stdout = io.MultiWriter(kept, cmp.Or(c.Stdout, io.Discard))
		}
		c.Maker, c.Timeout = r.Maker(), cmp.Or(c.Timeout, r.Left().Time+time.Minute)
		active := r.e.c.Desk.LastActive()
		exit, err := r.e.c.Desk.Exec(r.ctx, c.Command)
		if err != nil && r.ctx.Err() == nil {
			s.Tries = 0
		}
		kept.endLine()
		return Exit{exit, kept.lines, r.e.c.Desk.LastActive().After(active)}, err
	})
}

// yield waits until the owner has been quiet for a moment. The order that set the work going does not count.
func (r *Run) yield() error {
	if r.Shift().Attended {
		return nil
	}
	settings, err := r.e.c.Desk.Settings(desk.Maker{})
	if err != nil {
		return err
	}
	quiet := yield.Get(settings)
	for range mostYields {
		active := r.e.c.Desk.LastActive()
		pause := min(quiet, active.Add(quiet).Sub(r.e.c.Clock.Now()))
		if pause <= 0 || !active.After(r.began.Add(time.Second)) {
			break
		}
		if err := r.wait(pause); err != nil {
			return err
		}
	}
	return nil
}

// A sieve keeps chosen lines of a stream, in bounded memory.
type sieve struct {
	keep  func(string) bool
	line  []byte
	lines []string
	size  int
}

func (s *sieve) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		s.line = append(s.line, part[:min(len(part), mostKept/4-len(s.line))]...)
		if part[len(part)-1] == '\n' {
			s.endLine()
		}
	}
	return len(p), nil
}

func (s *sieve) endLine() {
	if len(s.line) == 0 {
		return
	}
	line := strings.TrimRight(string(s.line), "\r\n")
	if s.line = s.line[:0]; !s.keep(line) {
		return
	}
	s.lines, s.size = append(s.lines, line), s.size+len(line)+1
	for s.size > mostKept {
		s.lines, s.size = s.lines[1:], s.size-len(s.lines[0])-1
	}
}
