// Package recall searches what was said and done in past conversations.
//
// Its index is made from the history in the background, and a search first adds
// whatever is missing, so it sees every stored message.
package recall

import "time"

// A Query is a search as a person gives it.
type Query struct {
	Text string `json:"text"`
	// All searches every project, and not only the caller's.
	All bool `json:"all,omitempty"`
	// Limit is the most hits to return, or 0 for DefaultLimit.
	Limit int `json:"limit,omitempty"`
}

// The bounds of Query.Limit.
const (
	DefaultLimit = 10
	MaxLimit     = 1000
)

// A Source is the kind of place that a hit lies in.
type Source string

// The sources.
const (
	Memory       Source = "memory"
	Conversation Source = "conversation"
	// Archive is the whole of an output that the model saw cut.
	Archive Source = "archive"
)

// A Hit is one text that matches. Scripts rely on its JSON form.
type Hit struct {
	Source  Source    `json:"source"`
	Time    time.Time `json:"time,omitzero"`
	Project string    `json:"project,omitempty"`

	// Scope, Topic and Path name a memory.
	Scope string `json:"scope,omitempty"`
	Topic string `json:"topic,omitempty"`
	Path  string `json:"path,omitempty"`

	Session string `json:"session,omitempty"`
	// Origin is where the conversation began, as the rights table names it.
	Origin string `json:"origin,omitempty"`
	// Speaker is user, assistant or tool. With Tool set, the assistant's text is its call of that tool.
	Speaker string `json:"speaker,omitempty"`
	Tool    string `json:"tool,omitempty"`
	// ID is what memex_retrieve takes.
	ID string `json:"id,omitempty"`

	// Partial marks a text that lacks some of the query's words.
	Partial bool   `json:"partial,omitempty"`
	Lines   []Line `json:"lines"`
}

// A Line is a quoted line, cut around the match if it is long.
type Line struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// Results are the hits of a search, best first.
type Results struct {
	Hits []Hit `json:"hits"`
	// More is set when the limit left hits out.
	More    bool     `json:"more,omitempty"`
	Notices []string `json:"notices,omitempty"`
}

// Advice tells how to widen the search, or is "".
func (r Results) Advice(q Query) string {
	switch {
	case r.More:
		return "There are more; add a word, or raise --limit."
	case len(r.Hits) > 0:
		return ""
	case q.All:
		return "Nothing matches."
	}
	return "Nothing matches here. --all searches every project."
}
