package wire

// Cue plays a short sound, and returns when it is over. In a Room it goes to that speaker.
const Cue Op[CueRequest, None, None] = "cue"

// A CueRequest with an empty Device means the default speaker.
type CueRequest struct {
	Chime  Chime  `json:"chime"`
	Device string `json:"device,omitempty"`
}

// A Chime is a sound with a meaning.
type Chime string

// The chimes.
const (
	// Rising says that oa listens: the microphone is on, or it has woken.
	Rising Chime = "rising"
	// Falling says that it no longer does.
	Falling Chime = "falling"
	// Taken says that words went to the conversation, or that an order was carried out. It is over within 80 ms.
	Taken Chime = "taken"
	// Refused says that an order could not be carried out.
	Refused Chime = "refused"
)
