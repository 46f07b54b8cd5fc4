// Package desktop lets the agent see the screen, find what is named, act on it and check the result.
//
// It never clicks on a guess, gives no input to a locked screen or while an approval is open, and lets go
// when the owner moves the mouse. It connects to a display on first use, and does nothing while unused.
package desktop

import (
	"errors"
	"strings"
	"sync"

	"github.com/oa/oa/desktop/macro"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
	"github.com/oa/oa/internal/store"
)

const featureName = "desktop"

// What oa may see and do on the desktop is the owner's business and no project's.
var (
	private = config.Strings("desktop.private", nil,
		"Programs that are never captured, read or given input, such as keepassxc. A part of the name is enough.").HomeOnly()
	stopKey = config.String("desktop.stopKey", "ctrl+alt+space",
		"The keys that make oa let go of the desktop and stop its task.").Check(checkStopKey).HomeOnly()
	backend = config.Enum("desktop.backend", "auto",
		"The window system on Linux. auto takes Wayland wherever the session has it.", "auto", "x11", "wayland").HomeOnly()
)

func checkStopKey(text string) error {
	chords, err := screen.ParseChords(text)
	if err == nil && (len(chords) != 1 || chords[0][len(chords[0])-1].Modifies()) {
		return errors.New("must be one key with its modifiers, such as ctrl+alt+space")
	}
	return err
}

// A Service is the desktop in a daemon. Its exported fields are given before it is used.
type Service struct {
	Reader sight.Reader
	Model  sight.Model
	// Asking reports whether any approval is open, and Stop ends a conversation's task.
	Asking func() bool
	Stop   func(session string)

	host  feature.Host
	shelf macro.Shelf

	// connecting guards seats, and is held while one is opened.
	connecting sync.Mutex
	seats      map[string]*seat

	// starting is held while a recording begins.
	starting sync.Mutex

	mu            sync.Mutex
	conversations map[string]*conversation
	recording     *recording
	running       *run
}

// Feature returns the desktop's place in oa.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Name: featureName, Settings: []config.Setting{private, stopKey, backend}, Tables: []store.Tables{macro.Tables},
		Commands: s.commands(), Check: check, Setup: setUp, OnDemand: true, Start: s.start,
	}
}

func (s *Service) start(host feature.Host) (feature.Parts, error) {
	s.host, s.shelf = host, shelfIn(host.Home)
	s.seats, s.conversations = map[string]*seat{}, map[string]*conversation{}
	return feature.Parts{Tools: s.tools(), Status: s.status, Busy: s.busy, Close: s.close}, nil
}

func (s *Service) busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.recording != nil
}

func (s *Service) status() feature.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := feature.Status{Healthy: true, State: "idle"}
	var details []string
	if s.recording != nil {
		status.State, details = "recording", append(details, "recording the macro "+s.recording.name)
	}
	if s.running != nil {
		status.State, details = "running", append(details, s.running.String())
	}
	status.Detail = strings.Join(details, "; ")
	return status
}

func (s *Service) close() {
	s.saveUnasked()
	s.connecting.Lock()
	defer s.connecting.Unlock()
	for _, at := range s.seats {
		at.close()
	}
}
