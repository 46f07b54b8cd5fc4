package chats

import (
	"cmp"
	"slices"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

// A thread is what is stored of a chat's conversation.
type thread struct {
	Label   string `json:"label,omitempty"`
	Session string `json:"session,omitempty"`
	Project string `json:"project,omitempty"`
	// Follows is the conversation at the desk that the admin's messages go to in place of Session.
	Follows string `json:"follows,omitempty"`
	// Watching is the key of the message that shows a followed turn, while no job of that turn keeps it.
	Watching string `json:"watching,omitempty"`
	// Watched counts such messages.
	Watched int `json:"watched,omitempty"`
	// Offer is the key of the offer to continue, while its turn is the conversation's last.
	Offer string `json:"offer,omitempty"`
	// Plan is the key of the buttons that settle a plan, while they would settle the one above them.
	Plan string `json:"plan,omitempty"`
	// Told counts the answers that were sent of the unfinished turn which began with the message ToldOf.
	Told   int    `json:"told,omitempty"`
	ToldOf string `json:"toldOf,omitempty"`
	// Forwarded is when the chat last had a forward.
	Forwarded time.Time `json:"forwarded,omitzero"`
}

// A chat is in memory while it has work, or follows a conversation.
type chat struct {
	thread
	name  string
	place botapi.Place
	// admin is set for the admin's private chat.
	admin bool

	// queue holds the jobs that no turn has taken, oldest first.
	queue []*job
	// turns has one turn at most, but for an admin who has left a running conversation for another.
	turns []*turn
	// held are events that cannot be told apart until a submission has returned or a turn is concluded.
	held   []desk.Event
	typing func()
}

func (ch *chat) group() bool { return ch.place.Chat < 0 }

// current is the conversation that a message goes to.
func (ch *chat) current() string { return cmp.Or(ch.Follows, ch.Session) }

func (ch *chat) party(rank desk.Rank, session string) desk.Party {
	return desk.Party{Rank: rank, Chat: ch.name, Label: ch.Label, Group: ch.group(), Project: ch.Project, Session: session}
}

func (ch *chat) add(j *job) {
	j.chat = ch
	at, _ := slices.BinarySearchFunc(ch.queue, j.seq, func(other *job, seq int64) int { return cmp.Compare(other.seq, seq) })
	ch.queue = slices.Insert(ch.queue, at, j)
	if len(j.Pieces) > 0 {
		ch.Label = labelOf(j.Pieces[0].Message)
		if j.Pieces[0].Message.Forward != nil {
			ch.Forwarded = j.Received
		}
	}
}

func (ch *chat) remove(j *job) {
	if ch != nil {
		ch.queue = slices.DeleteFunc(slices.Clone(ch.queue), func(other *job) bool { return other == j })
	}
}

func (ch *chat) turnIn(session string) *turn {
	if at := slices.IndexFunc(ch.turns, func(t *turn) bool { return t.session == session }); at >= 0 {
		return ch.turns[at]
	}
	return nil
}

func (ch *chat) drop(t *turn) {
	ch.turns = slices.DeleteFunc(slices.Clone(ch.turns), func(other *turn) bool { return other == t })
}

func (ch *chat) doing(what activity) bool {
	return slices.ContainsFunc(ch.queue, func(j *job) bool { return j.activity == what })
}

// head returns the oldest task of a rank that no turn has taken, or nil.
func (ch *chat) head(rank desk.Rank) *job {
	if at := slices.IndexFunc(ch.queue, func(j *job) bool { return j.isTask() && j.Rank == rank }); at >= 0 {
		return ch.queue[at]
	}
	return nil
}

func (ch *chat) allJobs() []*job {
	jobs := slices.Clone(ch.queue)
	for _, t := range ch.turns {
		jobs = append(jobs, t.jobs...)
	}
	return jobs
}

// working reports whether anything runs for the chat's own jobs.
func (ch *chat) working() bool {
	return slices.ContainsFunc(ch.queue, func(j *job) bool { return j.activity != idle }) ||
		slices.ContainsFunc(ch.turns, func(t *turn) bool { return len(t.jobs) > 0 })
}

// onlyAsks reports whether all its work is a command that shows how the bridge stands.
func (ch *chat) onlyAsks() bool {
	return ch.working() && !slices.ContainsFunc(ch.allJobs(), func(j *job) bool {
		return j.isTask() || j.Command.Name != "status" && j.Command.Name != "telegram"
	})
}

// owesReply reports whether the chat waits for the bot, and not the bot for an approval or /resume.
func (ch *chat) owesReply() bool {
	return len(ch.queue) > 0 || slices.ContainsFunc(ch.turns, func(t *turn) bool { return len(t.jobs) > 0 && t.question == "" && !t.paused })
}

func (ch *chat) stopTyping() {
	if ch.typing != nil {
		ch.typing()
		ch.typing = nil
	}
}
