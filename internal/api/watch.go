package api

import (
	"context"
	"encoding/json"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/talk"
)

// A Watch attaches a terminal. Its answer is a stream of Watched: the past of
// Session, one attached event, the approvals that are open, and then the events
// of every conversation as they happen.
type Watch struct {
	// Session is the conversation on the screen, or "" for one that has yet to begin.
	Session string `json:"session,omitempty"`
	// Since leaves out the past up to then, which the terminal shows already.
	Since time.Time `json:"since,omitzero"`
	// Terminal is a name that a terminal keeps as long as it runs, and Place is where it works. With them, speech
	// can go to the conversation that it shows. A microphone that it switched on goes off when its last watch ends.
	Terminal string `json:"terminal,omitempty"`
	Place    Place  `json:"place,omitzero"`
	// News asks for job results and reminders. The terminal sends a Receipt for each that it shows.
	News bool `json:"news,omitempty"`
}

// EventVoice is the type of a Watched that has Voice. One follows the attached event, and more come with each change.
const EventVoice agent.EventType = "voice"

// A Draft is what a terminal's input line holds, with talk.Attachment for each paste or image.
// The terminal that speech goes to reports it, so that spoken corrections can change it.
type Draft struct {
	Terminal string `json:"terminal"`
	Text     string `json:"text"`
}

// Draft reports an input line.
func (c *Client) Draft(ctx context.Context, draft Draft) error {
	_, err := call[Empty](ctx, c, RouteDraft, draft)
	return err
}

// A Watched is an event, with where it comes from.
type Watched struct {
	agent.Event
	Origin  policy.Origin `json:"origin,omitempty"`
	Project string        `json:"project,omitempty"`
	// Label names the Telegram chat that began the turn, if one did.
	Label string `json:"label,omitempty"`
	// Client is that of the Submit which started the turn.
	Client string `json:"client,omitempty"`
	// Past marks what happened before the watch began. A past approval is closed.
	Past   bool         `json:"past,omitempty"`
	Voice  *talk.Update `json:"voice,omitempty"`
	Notice *Notice      `json:"notice,omitempty"`
}

// A Then tells a terminal what to do after a command.
type Then string

// The things to do.
const (
	// Show clears the screen and watches Reply.Session, which is "" for a new conversation.
	Show Then = "show"
	Exit Then = "exit"
)

// A Reply answers Say. The work that it started goes on without the client.
type Reply struct {
	// Session is the conversation that the message went to, or the one to show.
	Session string `json:"session,omitempty"`
	// Working is set when the message started or steered a turn, whose events a watch brings.
	Working bool `json:"working,omitempty"`
	// Text is a command's answer, as plain text.
	Text    string   `json:"text,omitempty"`
	Notices []string `json:"notices,omitempty"`
	// Choices, when set, are to be offered in place of Text.
	Choices []feature.Choice `json:"choices,omitempty"`
	// Draft is to be put in the editor.
	Draft string `json:"draft,omitempty"`
	Then  Then   `json:"then,omitempty"`
}

// Say sends a task or a slash command, and returns once it is stored. With no Session, a command means no conversation.
func (c *Client) Say(ctx context.Context, request Submit) (Reply, error) {
	return call[Reply](ctx, c, RouteSay, request)
}

// Vitals returns the status bar's figures for the conversation query.ID, which may be "".
func (c *Client) Vitals(ctx context.Context, query SessionQuery) (agent.Vitals, error) {
	return call[agent.Vitals](ctx, c, RouteVitals, query)
}

// An ArgumentQuery names a slash command, without its slash.
type ArgumentQuery struct {
	Place
	Command string `json:"command"`
}

// Arguments returns the values that a command can take, such as the names of models.
func (c *Client) Arguments(ctx context.Context, query ArgumentQuery) ([]feature.Argument, error) {
	return call[[]feature.Argument](ctx, c, RouteArguments, query)
}

// Watch passes on events until ctx ends or the daemon goes, which is ErrLost.
func (c *Client) Watch(ctx context.Context, request Watch, onEvent func(Watched)) error {
	response, err := post(ctx, c, RouteWatch, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for events := json.NewDecoder(response.Body); ; {
		var event Watched
		if events.Decode(&event) != nil {
			return lost(ctx)
		}
		onEvent(event)
	}
}
