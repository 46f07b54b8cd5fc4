package history

import (
	"slices"
	"strings"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/models/chat"
)

// A Kind says what an entry records.
type Kind string

// The kinds of entry.
const (
	// Said is a person's message.
	Said Kind = "user"
	// Note is oa's own word to the model, such as a correction.
	Note   Kind = "note"
	Reply  Kind = "assistant"
	Result Kind = "result"
)

// Unfinished ends a Reply that the user stopped.
const Unfinished = "\n(interrupted)"

// An Entry is one recorded step. Its JSON form is stored, so fields only get added.
type Entry struct {
	ID   int64 `json:"-"`
	Kind Kind  `json:"kind"`

	Text   string       `json:"text,omitempty"`
	Images []chat.Image `json:"images,omitempty"`

	// Pasted lists the @ words of a message that the user did not type.
	Pasted []string `json:"pasted,omitempty"`
	// Attached names the file that a Note shows, because the user mentioned it.
	Attached string `json:"attached,omitempty"`

	// Calls are the tools that a Reply asks for.
	Calls []chat.Call `json:"calls,omitempty"`
	// Written is a Reply exactly as the model wrote it, where its calls were
	// text. Sending that back keeps the engine's cache and shows the model its own form.
	Written   string `json:"written,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`

	// CallID and CallName name the call that a Result answers.
	CallID   string `json:"call_id,omitempty"`
	CallName string `json:"call_name,omitempty"`
	Failed   bool   `json:"failed,omitempty"`
	// Acted marks the Result of a changing call that succeeded, and Changed lists the files that a call changed.
	Acted   bool     `json:"acted,omitempty"`
	Changed []string `json:"changed,omitempty"`
	// Unknown marks the Result of a changing call that may or may not have taken effect.
	Unknown bool `json:"unknown,omitempty"`

	// Exposure is what the gate has learned with this entry.
	Exposure exposure.Record `json:"exposure,omitzero"`
}

// storable returns the entry as a reload would. JSON cannot hold bytes that are
// not UTF-8, and a request must not change because the daemon restarted.
func (e Entry) storable() Entry {
	mend := func(texts ...*string) {
		for _, text := range texts {
			*text = strings.ToValidUTF8(*text, "\uFFFD")
		}
	}
	mend(&e.Text, &e.Written, &e.Reasoning, &e.CallID, &e.CallName, &e.Attached)
	e.Calls = slices.Clone(e.Calls)
	for i := range e.Calls {
		mend(&e.Calls[i].ID, &e.Calls[i].Name, &e.Calls[i].Args)
	}
	return e
}

// A Prefix is the frozen start of every request of a conversation.
type Prefix struct {
	// Key stands for the settings that the prefix was made from.
	Key   string `json:"key"`
	Tier  string `json:"tier"`
	Style string `json:"style"`
	// Window is the context size that the server has shown to be its real one, or 0.
	Window int         `json:"window,omitempty"`
	System string      `json:"system"`
	Tools  []chat.Tool `json:"tools,omitempty"`
	// Gauge is no part of a request. It is kept here because it is void once the model changes.
	Gauge Gauge `json:"gauge,omitzero"`
}

// Textual reports whether calls and results travel as plain messages.
func (p Prefix) Textual() bool { return len(p.Tools) == 0 }
