package hear

// An EventType names what happened.
type EventType string

// The types of event.
const (
	// Wake is the wake phrase.
	Wake EventType = "wake"
	// Asleep ends the time in which the wake phrase is not needed.
	Asleep EventType = "asleep"
	// Speech begins a turn, or takes up one that was waiting.
	Speech EventType = "speech"
	// Heard has all the words of the turn so far. A final one ends it.
	Heard EventType = "heard"
	// Waiting is a pause that will end the turn at Until.
	Waiting EventType = "waiting"
	// Dropped ends a turn that held no words after all.
	Dropped EventType = "dropped"
)

// An Event is something that was heard. Its times are seconds into the audio.
type Event struct {
	Type EventType `json:"type"`
	At   float64   `json:"at"`
	// Text belongs to Heard and Waiting.
	Text  string `json:"text,omitempty"`
	Final bool   `json:"final,omitempty"`
	// Verbatim is a final Text as it was recognised, where names have since been put in it.
	Verbatim string `json:"verbatim,omitempty"`
	// Start and End enclose the speech of a final Heard, and Language is its language.
	Start    float64 `json:"start,omitempty"`
	End      float64 `json:"end,omitempty"`
	Language string  `json:"language,omitempty"`
	Until    float64 `json:"until,omitempty"`
}
