package wire

// Say speaks a text that streams in through SayMore. Its first event gives the Utterance to send that to.
const Say Op[SayRequest, SayEvent, Said] = "say"

// SayMore adds to a text. It returns when the piece has been taken, which holds back a writer who is far ahead.
const SayMore Op[Piece, None, None] = "say-more"

// A SayRequest says with what voice, and where.
type SayRequest struct {
	Parts Parts `json:"parts"`
	// Speaker is one of the voice's, by name or number; "" is the first.
	Speaker string  `json:"speaker,omitempty"`
	Speed   float64 `json:"speed"`
	// Device is "" for the default. With Record set none is opened, and the sound comes back in events.
	Device string `json:"device,omitempty"`
	Record bool   `json:"record,omitempty"`
}

// A Piece is the next part of an utterance's Markdown, in whole characters.
type Piece struct {
	Utterance uint64 `json:"utterance"`
	Text      string `json:"text"`
	Last      bool   `json:"last,omitempty"`
}

// A SayEvent has one of its fields set.
type SayEvent struct {
	Utterance uint64  `json:"utterance,omitempty"`
	Clause    *Clause `json:"clause,omitempty"`
	Sound     *Sound  `json:"sound,omitempty"`
	// Reached is Said.Reached so far, for a caller that may never get the result.
	Reached int `json:"reached,omitempty"`
}

// A Clause has just begun to sound.
type Clause struct {
	Text string `json:"text"`
	// Start and End are the bytes of the text that it stands for.
	Start int `json:"start"`
	End   int `json:"end"`
	// At and Seconds place it in the sound.
	At      float64 `json:"at"`
	Seconds float64 `json:"seconds"`
}

// Sound is mono.
type Sound struct {
	Rate    int       `json:"rate"`
	Samples []float32 `json:"samples"`
}

// Said is how far a text got.
type Said struct {
	// Heard is the bytes of the text whose clauses were played to their end.
	Heard int `json:"heard"`
	// Reached is Heard and the whole words that were played of the next clause.
	Reached int     `json:"reached"`
	Seconds float64 `json:"seconds"`
	// Interrupted says that a person in the Room spoke over it, and had words to say. That is no error.
	Interrupted bool `json:"interrupted,omitempty"`
}
