package agent

// A Fill says how much of the context window the next request takes.
type Fill struct {
	Tokens int `json:"tokens"`
	// Window is 0 when it is not known.
	Window int `json:"window"`
}

func (t *turn) fill() Fill { return Fill{t.meter.tokens(t.conv.Size()), t.info.Window} }
