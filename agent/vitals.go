package agent

import "time"

// Vitals are what the status bar shows of a conversation. A nil field is unknown, or switched off.
type Vitals struct {
	// In and Out are the tokens that the server has counted, over all requests.
	In   int  `json:"in"`
	Out  int  `json:"out"`
	Fill Fill `json:"fill"`
	// SNR runs from 0 to 1: how much of the recalled memory bears on the task.
	SNR  *float64 `json:"snr,omitempty"`
	Mood *Mood    `json:"mood,omitempty"`
	// Exp estimates a human expert's time over the time taken.
	Exp *float64 `json:"exp,omitempty"`
	// Cost is in US dollars.
	Cost *float64 `json:"cost,omitempty"`

	// Model is "" while oa has yet to choose one.
	Model    string `json:"model,omitempty"`
	Approval string `json:"approval"`
	Deep     bool   `json:"deep,omitempty"`
	Planning bool   `json:"planning,omitempty"`
	// Chat names the Telegram chat that began the conversation, if one did.
	Chat string `json:"chat,omitempty"`
	// LocalApproval is set when the saved approval mode that counts here is the project's.
	LocalApproval bool `json:"localApproval,omitempty"`
	// Stale, when set, is the time at which these will differ even if nothing happens.
	Stale time.Time `json:"stale,omitzero"`
}

// A Mood is the agent's state, and a word for it.
type Mood struct {
	// Valence runs from -1 to 1, and Arousal from 0 to 1.
	Valence float64 `json:"valence"`
	Arousal float64 `json:"arousal"`
	Word    string  `json:"word"`
	Emoji   string  `json:"emoji"`
}
