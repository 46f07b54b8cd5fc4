package chats

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/media"
)

// A stage is how far a job's record says that it has come.
type stage string

const (
	waiting stage = "waiting"
	// begun is recorded before the Desk hears of a job, so only Fate knows whether it did.
	begun stage = "begun"
	// working means that a turn has taken it.
	working stage = "working"
	// parked waits for a button.
	parked stage = "parked"
	done   stage = "done"
)

// An activity is what runs for a job beside the engine.
type activity int

const (
	idle activity = iota
	reading
	submitting
	commanding
)

// A piece is one message of a job.
type piece struct {
	Message *botapi.Message `json:"message"`
	// Text is its text or caption without the bot's name.
	Text string `json:"text,omitempty"`
}

// A record is what is stored of a job.
type record struct {
	Rank     desk.Rank `json:"rank,omitempty"`
	Sender   int64     `json:"sender"`
	Received time.Time `json:"received"`
	// Pieces are one message, or several that were sent as one. A press has none.
	Pieces []piece               `json:"pieces,omitempty"`
	Press  *botapi.CallbackQuery `json:"press,omitempty"`
	// Command is set for a slash command, typed or chosen with a button.
	Command *slash `json:"command,omitempty"`

	// Accepted is set once the job has been begun or confirmed. From then on it takes in no more of a burst.
	Accepted bool `json:"accepted,omitempty"`
	// Confirmed is when its sender last said yes to it.
	Confirmed time.Time `json:"confirmed,omitzero"`
	// Active is when it was last known to be worked on, to the minute. After a crash it tells how long oa was down.
	Active time.Time `json:"active,omitzero"`
	// Round counts the times that it was put back to be said anew, and Preface tells the model why.
	Round   int    `json:"round,omitempty"`
	Preface string `json:"preface,omitempty"`
	// Session is the conversation that it was sent to, and Shown the key of the message that shows its turn.
	Session string `json:"session,omitempty"`
	Shown   string `json:"shown,omitempty"`
	// Asked counts the questions put about it, and Approved is the last one's yes to going on after a crash.
	Asked    int  `json:"asked,omitempty"`
	Approved bool `json:"approved,omitempty"`
	// Ending is set when its turn is to be stopped for good, and says how that is told.
	Ending desk.State `json:"ending,omitempty"`
	// Flying is set while it is worked on. To find it set at the start is to have crashed meanwhile.
	Flying  bool `json:"flying,omitempty"`
	Crashes int  `json:"crashes,omitempty"`
	// Noted is set once its sender has been told what became of its files.
	Noted  bool `json:"noted,omitempty"`
	Spoken bool `json:"spoken,omitempty"`
}

// A job is a message or a press, from its arrival to its reply.
type job struct {
	record
	seq   int64
	key   string
	chat  *chat
	stage stage

	activity activity
	cancel   context.CancelFunc
	// since is when it was loaded or its activity began. It is not tried before notBefore.
	since, notBefore time.Time
	// doubtful is set until Fate has been asked about it, which is not tried before lookAgain.
	doubtful  bool
	lookAgain time.Time
	// message is what is to be submitted, once the job has been read.
	message  *desk.Message
	failures int
	// flown is when this run began to work on it.
	flown time.Time
	// notice tells its sender, at the end of the turn, that their tokens have run out.
	notice string
}

// deskKey is how the Desk knows the job's message.
func (j *job) deskKey() string { return fmt.Sprintf("%s:%d", j.key, j.Round) }

// letterKey is a key for the outbox that no earlier message about the job has had.
func (j *job) letterKey(purpose string) string {
	return fmt.Sprintf("%s:%d:%s", j.deskKey(), j.Asked, purpose)
}

func (j *job) isTask() bool { return j.Command == nil }

// movesChat reports whether it is a command of the admin's that may change the project or the conversation that messages go to.
func (j *job) movesChat() bool {
	if j.Rank != desk.Admin || j.isTask() {
		return false
	}
	return j.Command.Name == "new" || j.Command.Name == "follow" ||
		j.Command.Args != "" && slices.Contains([]string{"project", "sessions"}, j.Command.Name)
}

func (j *job) messages() []*botapi.Message {
	messages := make([]*botapi.Message, len(j.Pieces))
	for i, p := range j.Pieces {
		messages[i] = p.Message
	}
	return messages
}

func (j *job) hasMedia() bool {
	return slices.ContainsFunc(j.Pieces, func(p piece) bool {
		return media.Has(p.Message) || p.Message.ReplyTo != nil && media.Has(p.Message.ReplyTo)
	})
}

// messageID returns the message to point at, or 0. A group's messages are numbered anew when it migrates.
func (j *job) messageID() int64 {
	if len(j.Pieces) == 0 || j.Pieces[0].Message.Chat.ID != j.chat.place.Chat {
		return 0
	}
	return j.Pieces[0].Message.ID
}

// sent is when its sender sent it. A press has no date, and cannot wait long at Telegram.
func (j *job) sent() time.Time {
	if len(j.Pieces) == 0 || j.Pieces[0].Message.Date <= 0 {
		return j.Received
	}
	return time.Unix(j.Pieces[0].Message.Date, 0)
}

// lastWanted is when its sender sent it, or later said yes to it.
func (j *job) lastWanted() time.Time {
	if j.Confirmed.After(j.sent()) {
		return j.Confirmed
	}
	return j.sent()
}

func (j *job) finish() {
	j.stage = done
	j.chat.remove(j)
}
