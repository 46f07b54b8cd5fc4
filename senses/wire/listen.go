package wire

import "github.com/oa/oa/senses/hear"

// Listen follows a microphone until it is cancelled, or a recording to its end.
const Listen Op[ListenRequest, Listened, Recording] = "listen"

// A ListenRequest with an Input, which is an absolute path, opens no microphone. An empty Device is the default one.
type ListenRequest struct {
	Parts   Parts        `json:"parts"`
	Input   string       `json:"input,omitempty"`
	Device  string       `json:"device,omitempty"`
	Options hear.Options `json:"options"`
}

// Listened has one of its fields set.
type Listened struct {
	// Open comes once, when the models are loaded and the microphone is on.
	Open bool `json:"open,omitempty"`
	// Notice is a sentence about the microphone, such as that it was unplugged.
	Notice string      `json:"notice,omitempty"`
	Event  *hear.Event `json:"event,omitempty"`
}
