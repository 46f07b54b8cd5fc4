package wire

// Devices lists the microphones and speakers.
const Devices Op[None, None, []Device] = "devices"

// A Device is a microphone or a speaker.
type Device struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Input       bool   `json:"input"`
	Default     bool   `json:"default"`
}
