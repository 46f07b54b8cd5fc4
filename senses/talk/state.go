package talk

import "time"

// A Mode says what becomes of the words that are heard.
type Mode string

// The modes. The zero value is a microphone that is off.
const (
	Off Mode = ""
	// Confirm puts them in the input line, until "send" or Enter.
	Confirm Mode = "confirm"
	// Auto submits each turn by itself.
	Auto Mode = "auto"
)

// An Ear says what a microphone that is on does with speech.
type Ear string

// The states of the ear.
const (
	Opening Ear = "opening"
	Hearing Ear = "hearing"
	// Waiting needs the wake phrase first.
	Waiting Ear = "waiting"
	// Asleep takes nothing but "wake up".
	Asleep Ear = "asleep"
	// Dictating types what it hears into the focused window.
	Dictating Ear = "dictating"
	// Deaf is unplugged, or closed while oa speaks.
	Deaf Ear = "deaf"
)

// A Seat is the one conversation that speech goes to.
type Seat struct {
	Project string `json:"project,omitempty"`
	// Session is "" until the first message has begun one.
	Session string `json:"session,omitempty"`
	// Terminal, if set, shows the conversation and follows when the seat moves.
	Terminal string `json:"terminal,omitempty"`
}

// State is what every front end shows of the voice.
type State struct {
	Mode Mode `json:"mode,omitempty"`
	Ear  Ear  `json:"ear,omitempty"`
	// WakePhrase is what a Waiting ear waits for.
	WakePhrase string `json:"wakePhrase,omitempty"`
	// Speaking is set while oa's voice sounds.
	Speaking bool `json:"speaking,omitempty"`
	// Seat counts while the microphone is on.
	Seat Seat `json:"seat,omitzero"`
	// Partial is the words of a turn that has not ended. Until, if set, is when its pause will end it.
	Partial string    `json:"partial,omitempty"`
	Until   time.Time `json:"until,omitzero"`
}

// Attachment stands in a draft for a paste or an image.
const Attachment = '\uFFFC'

// An Update is the state, with what has just happened. All but the state is for the seat's terminal, or with none for any.
type Update struct {
	State
	Notice string `json:"notice,omitempty"`
	// Edit changes the input line.
	Edit *Edit `json:"edit,omitempty"`
	// Send submits the input line, after the Edit.
	Send bool `json:"send,omitempty"`
	// Command is a slash command that was spoken, and Output its answer.
	Command string `json:"command,omitempty"`
	Output  string `json:"output,omitempty"`
	// Redraw says that the conversation is on another branch than the one on the screen.
	Redraw bool `json:"redraw,omitempty"`
	// Leave is a spoken /exit.
	Leave bool `json:"leave,omitempty"`
}

// An Edit is a draft before and after. Keys may have changed the terminal's own since Was.
type Edit struct {
	Was string `json:"was"`
	Now string `json:"now"`
}
