// Package desk is the daemon as the Telegram bridge meets it. The daemon implements it, and enforces every right:
// the bridge only says who is speaking.
package desk

import (
	"context"
	"errors"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models/chat"
)

// A Rank is a sender's row of the rights table. Its text is the origin's name.
type Rank string

// The ranks. The zero Rank is not served.
const (
	Admin        Rank = "telegram-admin-dm"
	AdminInGroup Rank = "telegram-admin-group"
	Public       Rank = "telegram-public"
)

// A Party is a sender in a chat.
type Party struct {
	Rank Rank
	// Chat names the chat or topic for good, also after its group has migrated. It is made of a to z and digits.
	Chat string
	// Label is what the terminal calls the chat, such as @name. It grants nothing.
	Label string
	// Group is set when others read along.
	Group bool
	// Project is the root that an Admin works in, or "" for that of the Seat. Other ranks have none.
	Project string
	// Session is the chat's conversation, or "" if it has yet to begin.
	Session string
}

// A Message is a task, a steering word or a slash command.
type Message struct {
	Party
	// Key is stored with a task in the same commit, so that Fate can tell after a crash whether it arrived.
	Key string
	// Text is what the sender typed or said.
	Text string
	// Speaker names the sender to the model, in a group.
	Speaker string
	// Command is set when Text is a slash command, which only an Admin has. Without it, Text is a task whatever it begins with.
	Command bool
	// Quotes and Images are data and no orders, and make the conversation one that has read untrusted text.
	Quotes []Quote
	Images []chat.Image
}

// A Quote is text that came with a message: a forward, the message replied to, or what was read from a file.
type Quote struct {
	// Source says in a few words what it is.
	Source, Text string
}

// An Outcome is what a message led to at once. Secrets have been taken out of its texts.
type Outcome struct {
	// Session is the chat's conversation from now on. A command such as /new or /sessions changes it.
	Session string
	// Working is set when a turn began or was Steered. Listen brings its events.
	Working, Steered bool
	// Text is a command's answer, as plain text that may have columns. Choices, when set, are offered in its place.
	Text    string
	Choices []feature.Choice
	// Note is what has to be read with the Choices, as plain text.
	Note string
	// Draft is a text for the sender to change and send.
	Draft string
}

// A State says how a turn stands.
type State string

// The states. All but the first are those of the history.
const (
	// Unsent means that no message with the key was stored.
	Unsent      State = ""
	Running     State = "running"
	Complete    State = "complete"
	Failed      State = "failed"
	Stopped     State = "stopped"
	Limit       State = "limit"
	Interrupted State = "interrupted"
)

// A Fate is what the store knows of a message's turn, with the turns that Resume has added to it.
type Fate struct {
	State   State
	Session string
	// Keys are those of all the messages that the turn took, in order.
	Keys []string
	// Changed names the changing calls that had begun. With none, the turn can safely run again.
	// An Interrupted turn has those of the conversation's later turns too, which may have done its work.
	Changed []string
	// Answers are the turn's finished replies in Markdown: one, or more when a message came as an answer was ending.
	Answers []string
	// Planned is set when a Complete turn has left a plan that waits for /plan approve.
	Planned bool
	// Error says why it did not complete, in words that the message's sender may see.
	Error string
}

// An Answer settles an approval.
type Answer string

// The answers.
const (
	Once    Answer = "once"
	ForTask Answer = "task"
	Always  Answer = "always"
	No      Answer = "no"
	// Instead is the no that a message gives. It comes only in an Event.
	Instead Answer = "instead"
)

// A Task is a conversation that is in a turn.
type Task struct {
	Session, Project, Title string
	// Chat is that of the Party which began the turn, or "" for one begun at the desk.
	Chat string
}

// A Seat is what is kept of whoever switched the bridge on, since its work has no client. It is stored as JSON.
type Seat struct {
	Project string `json:"project"`
	// Settings maps each setting that they gave as a flag or a variable to its text. It holds no secret.
	Settings map[string]string `json:"settings,omitempty"`
}

// Submit and Resume fail with these when nothing was stored, and the same call can succeed later.
var (
	ErrBusy    = errors.New("this chat is in the middle of a task with other rights")
	ErrClosing = errors.New("oa is shutting down")
)

// A Desk runs conversations. An error's text is fit for the party that caused it: for a lesser rank it names no path, address or setting's value.
type Desk interface {
	// Sit keeps a caller's Seat. It fails if their project is not trusted.
	Sit(c *feature.Caller) error
	// Seated returns the Seat that was kept last.
	Seated() (Seat, error)
	// Caller returns a party's project, environment and settings as they are now. A lesser rank's project is its chat's Folder.
	Caller(p Party) (*feature.Caller, error)
	// Folder makes and returns the folder for a chat's received files. An Admin's tools may read it, and an AdminInGroup's senses.
	Folder(chat string) (string, error)
	// PartyOf returns the party for which a tool is running, and false for work that no chat began or steered.
	PartyOf(ctx context.Context) (Party, bool)

	// Submit returns once a task is on disk, or a command has run. A Key that is stored already adds nothing.
	// A Session that is gone, or was held with other rights, gives way to a new one.
	Submit(ctx context.Context, m Message) (Outcome, error)
	// Resume takes up the last turn of the party's conversation, which did not complete. No message is added.
	// It fails if that turn has no message of a chat's, as when the owner has gone on at the desk.
	Resume(ctx context.Context, p Party) (Outcome, error)
	Fate(key string) (Fate, error)
	// Stop ends a conversation's turn, if it has one, and returns when that is recorded.
	Stop(ctx context.Context, session string) error
	// Answer speaks for the admin. It fails when the question is no longer open.
	Answer(session, id string, answer Answer) error
	// Act runs one tool through the gate with the party's rights, and no model. args is a JSON object.
	Act(ctx context.Context, p Party, name, args string) (tool.Result, error)
	// Listen passes the events of all conversations to hear, in order and from one goroutine, until stop has returned.
	// It begins with the approvals that are open.
	Listen(hear func(Event)) (stop func(), err error)

	// Commands describes the slash commands. They have no Run.
	Commands() []feature.Command
	// Projects lists the roots of the trusted projects.
	Projects() []string
	Tasks() []Task
}
