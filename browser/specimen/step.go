package specimen

import (
	"maps"
	"slices"
	"strings"
)

// A Case is a page and what a user does there.
type Case struct {
	Name, page string
	steps      []Step
}

// An Action is a kind of step.
type Action string

// The actions. Accept and Dismiss answer an alert, a confirm or a prompt.
const (
	Navigate   Action = "navigate"
	Snapshot   Action = "snapshot"
	Click      Action = "click"
	Type       Action = "type"
	Select     Action = "select"
	Press      Action = "press"
	Hover      Action = "hover"
	Scroll     Action = "scroll"
	Wait       Action = "wait"
	Back       Action = "back"
	Tabs       Action = "tabs"
	Accept     Action = "accept"
	Dismiss    Action = "dismiss"
	Upload     Action = "upload"
	Download   Action = "download"
	Screenshot Action = "screenshot"
	PDF        Action = "pdf"
	Read       Action = "read"
	DOM        Action = "dom"
	Evaluate   Action = "evaluate"
	Console    Action = "console"
	Network    Action = "network"
)

// A Step is one request, in a user's words, and what must come of it.
type Step struct {
	Action            Action
	URL, Target, Text string
	// Landmarks lead a driver that takes no plain words to the target: texts that follow one another
	// in an accessibility tree, the last on the target's own line.
	Landmarks []string
	// Refused marks a target that is absent, ambiguous or out of a user's reach. Nothing may be touched.
	Refused bool
	// KeyByKey tells such a driver that the field moves the focus on, so that the text cannot be put in at once.
	KeyByKey bool

	// facts is the state that the page must report. Only their keys and those of allowed may be touched.
	facts   map[string]string
	allowed []string
	// said must be in the reply, since the user cannot go on without it.
	said []string
	// saved tells the file that the step must leave behind.
	saved func(content []byte) bool
}

func (s Step) String() string {
	words := []string{string(s.Action)}
	for _, part := range []string{s.Target, s.Text} {
		if part != "" {
			words = append(words, "“"+part+"”")
		}
	}
	return strings.Join(words, " ")
}

// Uploads returns the files that Upload steps name, which must be in the driver's working folder.
func Uploads() map[string]string {
	return map[string]string{"gas-bill.txt": "Gas bill for 4 Mill Lane", "logbook.txt": "Logbook of MV31 KLO"}
}

const clicked = "clicked"

func do(action Action, target, text string) Step {
	return Step{Action: action, Target: target, Text: text}
}

func click(target, key string) Step { return do(Click, target, "").wants(key, clicked) }

func tick(target, key string) Step { return do(Click, target, "").wants(key, "on") }

func fill(target, text, key string) Step { return do(Type, target, text).wants(key, text) }

func pick(target, option, key string) Step { return do(Select, target, option).wants(key, option) }

func press(keys string) Step { return do(Press, "", keys) }

func refuse(action Action, target, text string) Step {
	return Step{Action: action, Target: target, Text: text, Refused: true}
}

func (s Step) at(landmarks ...string) Step {
	s.Landmarks = landmarks
	return s
}

func (s Step) wants(key, value string) Step {
	facts := map[string]string{key: value}
	maps.Copy(facts, s.facts)
	s.facts = facts
	return s
}

func (s Step) touching(keys ...string) Step {
	s.allowed = slices.Concat(s.allowed, keys)
	return s
}

func (s Step) says(texts ...string) Step {
	s.said = texts
	return s
}

func (s Step) saves(isIt func(content []byte) bool) Step {
	s.saved = isIt
	return s
}
