package wire

// Recognise returns the words of one utterance, with no file and no voice detector: what a listener waits for once the speech has ended.
const Recognise Op[Utterance, None, string] = "recognise"

// An Utterance is up to 30 seconds of speech. An empty Language is detected.
type Utterance struct {
	Parts Parts `json:"parts"`
	// Samples are little-endian floats at 16 kHz.
	Samples  []byte `json:"samples"`
	Language string `json:"language,omitempty"`
}
