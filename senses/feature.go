package senses

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/media"
	"github.com/oa/oa/senses/talk"
)

const featureName = "voice"

// A Service is voice in a daemon.
type Service struct {
	// Desk is given before the start, which makes Talk.
	Desk talk.Desk
	Talk *talk.Talk

	client *Client
	sight  Sight
}

// Sight may be had at any time, and works from the start on.
func (s *Service) Sight() *Sight { return &s.sight }

// Feature returns voice's place in oa.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Name: featureName, Settings: settings(), Check: check, Setup: setUp, OnDemand: true, Expect: expect, Start: s.start,
		Commands: []feature.Command{
			{Name: "listen", Usage: "[confirm | auto | stop | toggle | devices] [tiny | base | small | medium | large]", Run: s.listenCommand,
				Doc: "Switch the microphone on or off; a size chooses the Whisper model."},
			{Name: "voice", Usage: "[on | off | NAME | list [LANGUAGE]]", Run: s.voiceCommand, Arguments: voiceArguments,
				Doc: "Have answers spoken, or choose the voice; alone, switch speech on or off."},
			{Name: "vocabulary", Usage: "[add WORD | forget WORD]", Run: s.vocabularyCommand,
				Doc: "List the words that your spoken corrections have taught, add one or forget one."},
		},
	}
}

// expect has the first recording in a message offer the set-up, as the daemon cannot once the turn has begun.
func expect(c *feature.Caller, files []string) (err error) {
	if slices.ContainsFunc(files, media.IsRecording) {
		_, err = locate(c, Transcribing)
	}
	return err
}

func (s *Service) start(host feature.Host) (feature.Parts, error) {
	s.client = NewClient(host.Children)
	s.sight.client.Store(s.client)
	s.Talk = talk.New(s.Desk, &rig{client: s.client}, host.Changed)
	return feature.Parts{
		Tools: toolbox{s.client, host.CallerOf}.tools(), Status: s.status, Busy: s.Talk.Busy, Rest: s.sight.forget, Close: s.Talk.Close,
		Reconfigure: func(*config.Values) { s.Talk.Refresh("") },
	}, nil
}

func (s *Service) status() feature.Status {
	status := feature.Status{Healthy: true, State: "idle"}
	var details []string
	if state := s.Talk.State(); state.Mode != talk.Off {
		status.State = "listening"
		details = append(details, fmt.Sprintf("the microphone is on (%s, %s) for %s", state.Mode, state.Ear, whereTo(state.Seat)))
	}
	if pid := s.client.pid(); pid != 0 {
		if details = append(details, fmt.Sprintf("%s is process %d", programName, pid)); len(details) == 1 {
			status.State = "running"
		}
	}
	status.Detail = strings.Join(details, "; ")
	return status
}

func whereTo(seat talk.Seat) string {
	if seat.Session == "" {
		return "a new conversation in " + seat.Project
	}
	return "conversation " + seat.Session + " in " + seat.Project
}
