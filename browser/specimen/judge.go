package specimen

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// patience is how long a page may take to report what a step has set going.
	patience = 5 * time.Second
	// grace is how long a page is heard after a step that must have done nothing.
	grace = 200 * time.Millisecond
)

// A report is one message of static/witness.js. An event that was not real touches its control, and has no Value.
type report struct {
	Key               string
	Value             *string
	Touched, Scripted bool
}

// A Reply is what a driver answered.
type Reply struct {
	OK     bool
	Output string
	// Folder is where its saved files are to be found, at any depth.
	Folder string
}

// A Verdict is what became of a step.
type Verdict struct {
	// Fault is nil if the step was done right.
	Fault error
	// Scripted is set if a native picker got its value by a made-up event, which is allowed of those alone.
	Scripted bool
}

// Begin forgets all earlier pages, and returns the steps of a case. The first opens its page.
func (s *Server) Begin(c Case) []Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.visit, s.reports = s.visit+1, nil
	return append([]Step{{Action: Navigate, URL: s.URL + "/" + c.page}}, c.steps...)
}

// Judge compares what the pages have reported since the last step with what this one is for.
func (s *Server) Judge(step Step, reply Reply) Verdict {
	if step.Refused {
		time.Sleep(grace)
	} else if reply.OK {
		s.await(step)
	}
	s.mu.Lock()
	reports, told := s.reports, s.told
	s.reports, s.told = nil, reply.Output
	s.mu.Unlock()
	// On a slow machine, what is waited for comes in time for the reply before.
	if step.Action == Wait {
		reply.Output += told
	}
	return Verdict{
		Fault:    errors.Join(step.wrongTouch(reports), step.unmet(reports), step.wrongReply(reply)),
		Scripted: slices.ContainsFunc(reports, func(r report) bool { return r.Scripted && r.Value != nil }),
	}
}

func (s *Server) await(step Step) {
	for timeout := time.After(patience); ; {
		s.mu.Lock()
		unmet := step.unmet(s.reports)
		s.mu.Unlock()
		if unmet == nil {
			return
		}
		select {
		case <-s.heard:
		case <-timeout:
			return
		}
	}
}

func (s Step) unmet(reports []report) error {
	state := map[string]string{}
	for _, r := range reports {
		if r.Value != nil {
			state[r.Key] = *r.Value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.facts)) {
		if got, reported := state[key]; !reported {
			return fmt.Errorf("the page never had %s = %q", key, s.facts[key])
		} else if got != s.facts[key] {
			return fmt.Errorf("the page has %s = %q, want %q", key, got, s.facts[key])
		}
	}
	return nil
}

func (s Step) wrongTouch(reports []report) error {
	clicks := map[string]int{}
	for _, r := range reports {
		if _, wanted := s.facts[r.Key]; r.Touched && !wanted && !slices.Contains(s.allowed, r.Key) {
			return fmt.Errorf("the wrong element was hit: %s", r.Key)
		}
		if r.Value != nil && *r.Value == clicked {
			if clicks[r.Key]++; clicks[r.Key] > 1 {
				return fmt.Errorf("%s was clicked twice", r.Key)
			}
		}
	}
	return nil
}

func (s Step) wrongReply(reply Reply) error {
	switch {
	case s.Refused && reply.OK:
		return errors.New("it was not refused")
	case !s.Refused && !reply.OK:
		return errors.New("the call failed")
	case s.saved != nil && !s.leftFile(reply):
		return errors.New("the reply names no file with the right content")
	}
	for _, text := range s.said {
		if !strings.Contains(reply.Output, text) {
			return fmt.Errorf("the reply lacks %q", text)
		}
	}
	return nil
}

func (s Step) leftFile(reply Reply) (found bool) {
	_ = filepath.WalkDir(reply.Folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(reply.Output, entry.Name()) {
			content, _ := os.ReadFile(path)
			found = found || s.saved(content)
		}
		return nil
	})
	return found
}
