package wire

import (
	"time"

	"github.com/oa/oa/senses/hear"
)

// Listen follows a microphone until it is cancelled or told to finish, or a recording to its end.
const Listen Op[ListenRequest, Listened, Recording] = "listen"

// A ListenRequest with an Input, which is an absolute path, opens no microphone. An empty Device is the default one.
type ListenRequest struct {
	Parts   Parts        `json:"parts"`
	Input   string       `json:"input,omitempty"`
	Device  string       `json:"device,omitempty"`
	Options hear.Options `json:"options"`
	Jargon  Jargon       `json:"jargon,omitzero"`
	// Room makes it one side of a conversation, of which a child holds one at a time. While it lasts, what
	// Say and Cue play is kept out of what is heard, and a person's voice holds Say back until their turn ends.
	Room *Room `json:"room,omitempty"`
}

// A Room says how oa's own sound reaches the microphone's room.
type Room struct {
	// Speaker is "" for the default device.
	Speaker string `json:"speaker,omitempty"`
	Echo    Echo   `json:"echo"`
}

// An Echo is a way to keep oa from hearing itself.
type Echo string

// The ways.
const (
	// CancelEcho uses an echo canceller, and falls back to MuteEcho where none can be had.
	CancelEcho Echo = "cancel"
	// MuteEcho closes the microphone while oa makes a sound.
	MuteEcho Echo = "mute"
)

// Listened has one of its fields set.
type Listened struct {
	// Open comes once, when the microphone is on. A Room that has to fall back sends a Notice first.
	Open bool `json:"open,omitempty"`
	// Notice is a sentence about the microphone, such as that it was unplugged.
	Notice string `json:"notice,omitempty"`
	// Deaf says that the microphone hears nothing for now, being unplugged or closed while oa speaks, or that it hears again.
	Deaf  *bool       `json:"deaf,omitempty"`
	Event *hear.Event `json:"event,omitempty"`
}

// Attune changes the Listen that has a Room. It fails if there is none.
const Attune Op[Tuning, None, None] = "attune"

// A Tuning changes what its set fields name.
type Tuning struct {
	// AwakeFor is how long from now speech needs no wake phrase.
	AwakeFor *time.Duration `json:"awakeFor,omitempty"`
	Jargon   *Jargon        `json:"jargon,omitempty"`
	// Finish closes the microphone. The Listen then ends the open turn, as the end of a recording does, and returns.
	Finish bool `json:"finish,omitempty"`
}
