package chats

import (
	"context"
	"database/sql"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/media"
	"github.com/oa/oa/telegram/outbox"
	"github.com/oa/oa/telegram/remote"
)

// Outbox is the part of *outbox.Outbox that is used here.
type Outbox interface {
	Post(also func(*sql.Tx) error, letters ...outbox.Letter) error
	Draft(letter outbox.Letter)
	Typing(at botapi.Place) (stop func())
	Heard(at botapi.Place, messageID int64)
	Migrate(from, to int64) error
}

// Media is the part of package media that is used here.
type Media interface {
	Notice(m *botapi.Message)
	Read(ctx context.Context, p desk.Party, messages []*botapi.Message) media.Reading
	Command(ctx context.Context, p desk.Party, to botapi.Place, name, args string) (media.Reply, bool)
	Speak(ctx context.Context, p desk.Party, to botapi.Place, answer string, spoken bool) []outbox.Letter
}

// Remote is the part of *remote.Remote that is used here.
type Remote interface {
	Hear(e desk.Event, watcher botapi.Place)
	Watch(session string, watcher botapi.Place)
	Reached()
	Asking(at botapi.Place) bool
	Offer(also func(*sql.Tx) error, p remote.Picker) error
	Confirm(also func(*sql.Tx) error, q remote.Question) error
	Retract(key, why string) error
	Press(q botapi.CallbackQuery) (remote.Pressed, error)
}
