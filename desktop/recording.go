package desktop

import (
	"context"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/macro"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/feature"
)

type recording struct {
	macro.Draft
	name string
	// stop is nil where the owner's own input cannot be seen.
	stop func()
}

func (s *Service) recordingNow() *recording {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.recording
}

func (c call) record(step macro.Step, deed hands.Deed) {
	if r := c.recordingNow(); r != nil {
		r.Add(step, deed)
	}
}

// recorded is report for an act that a macro can repeat.
func (c call) recorded(step macro.Step, deed hands.Deed, err error) (tool.Result, error) {
	if err == nil {
		c.record(step, deed)
	}
	return report(deed, err)
}

func (s *Service) beginRecording(ctx context.Context, c *feature.Caller, name string) (string, error) {
	if _, err := s.shelf.Path(name); err != nil {
		return "", feature.Usagef("%v", err)
	}
	at, err := s.seatOf(ctx, c)
	if err != nil {
		return "", err
	}
	eyes := s.eyes(ctx, c, at)
	defer s.host.Changed()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recording != nil {
		return "", feature.Usagef("%s is being recorded; /macro stop saves it, and /macro cancel drops it", s.recording.name)
	}
	r, whose := &recording{name: name}, "the steps that oa takes (this desktop does not show it your own)"
	if recorder, ok := at.display.(screen.Recorder); ok {
		if r.stop, err = r.Watch(context.WithoutCancel(ctx), eyes, recorder); err != nil {
			return "", err
		}
		whose = "your clicks and typing outside terminals, and the steps that oa takes"
	}
	s.recording = r
	return fmt.Sprintf("Recording %s: %s. /macro stop saves it.", name, whose), nil
}

func (s *Service) endRecording(save bool) (string, error) {
	defer s.host.Changed()
	s.mu.Lock()
	r := s.recording
	s.recording = nil
	s.mu.Unlock()
	if r == nil {
		return "", feature.Usagef("no macro is being recorded; /macro record NAME begins")
	}
	if r.stop != nil {
		r.stop()
	}
	steps, notes := r.Steps()
	if !save || len(steps) == 0 {
		return strings.Join(append(notes, fmt.Sprintf("Nothing was saved as %s; %d steps had been recorded.", r.name, len(steps))), "\n"), nil
	}
	path, err := s.shelf.Save(r.name, steps)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.stop, s.recording = nil, r
		return "", fmt.Errorf("%w; the steps are kept, and /macro stop tries again", err)
	}
	return strings.Join(append([]string{"Saved as " + path + ":", macro.List(steps)}, notes...), "\n"), nil
}
