package chats

import (
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
)

func TestAnUpdateThatComesAgainIsAnsweredOnce(t *testing.T) {
	inWorld(t, served, func(w *world) {
		m := dm(ann, "hello")
		w.send(m)
		w.unconfirmed = []botapi.Update{{ID: w.lastID, Message: m}}
		w.crash()
		w.pass(3 * time.Second)
		w.shows(ann, "re:hello")
		if w.count(`telegram_inbox WHERE job IS NOT NULL`) != 0 {
			t.Error("the words of an answered message are still stored")
		}
	})
}

func TestIdsMayBeginAnew(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.lastID = 5000
		w.send(dm(ann, "first"))
		if got := w.life.Offset(); got != 5002 {
			t.Errorf("offset = %d, want 5002", got)
		}
		w.must(w.life.Take(nil))
		if got := w.life.Offset(); got != 0 {
			t.Errorf("after an empty poll the offset is %d, which would discard lower ids", got)
		}
		w.lastID = 6
		w.send(dm(ann, "lower"))
		w.lastID = 5000
		w.send(dm(ann, "the same id", func(m *botapi.Message) { m.ID = 77 }))
		w.shows(ann, "re:first", "re:lower", "re:the same id")

		time.Sleep(doneKept + time.Hour)
		w.send(dm(ann, "much later"))
		if n := w.count(`telegram_inbox`); n != 1 {
			t.Errorf("the inbox has %d rows, want only the newest", n)
		}
	})
}

func TestWhatIsNotForTheBotCostsNothing(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.queue(botapi.Update{Edited: dm(ann, "edited")})
		w.queue(botapi.Update{})
		w.queue(botapi.Update{Press: &botapi.CallbackQuery{ID: "q", From: botapi.User{ID: stranger}, Data: "x"}})
		w.deliver(dm(stranger, "hello"), dm(stranger, "/start"), says(stranger, -5, "@oa_bot hello"), says(ann, club, "among ourselves"),
			says(owner, club, "@oa_bot as the group", func(m *botapi.Message) { m.SenderChat = &m.Chat }),
			says(owner, club, "@oa_bot from nobody", func(m *botapi.Message) { m.From = nil }),
			says(stranger, -5, "", func(m *botapi.Message) { m.MigrateTo = -6 }))
		if w.typing(stranger) || w.typing(club) || len(w.unconfirmed) > 0 {
			t.Errorf("the bot types, or has left %d updates unconfirmed", len(w.unconfirmed))
		}
		w.pass(3 * time.Second)
		w.submitted()
		if n := w.count(`telegram_inbox`) + w.count(`telegram_chats`) + w.count(`posts`); n != 0 {
			t.Errorf("they cost %d rows", n)
		}
	})
}

func TestTypingLastsFromArrivalToReply(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.deliver(dm(owner, "hold", photo("slow", "")))
		for _, gate := range []string{"slow", "hold"} {
			if !w.typing(owner) || !w.life.Busy() {
				t.Fatalf("before %s ends: typing %v, busy %v", gate, w.typing(owner), w.life.Busy())
			}
			w.release(gate)
		}
		if w.typing(owner) || w.life.Busy() {
			t.Errorf("after the reply: typing %v, busy %v", w.typing(owner), w.life.Busy())
		}
		if e := w.life.engine.Load(); len(e.chats) > 0 || !e.due.IsZero() {
			t.Errorf("an idle engine keeps %d chats and an alarm at %v", len(e.chats), e.due)
		}
	})
}

func TestAFloodGetsOneNoticeAndAnAlbumCountsOnce(t *testing.T) {
	inWorld(t, `"admin": 100, "allow": [201], "messagesPerMinute": 2`, func(w *world) {
		w.send(dm(ann, "look", photo("a", "x")), dm(ann, "", photo("b", "x")), dm(ann, "", photo("c", "x")))
		w.send(dm(ann, "two"))
		for range 10 {
			w.send(dm(ann, "more"))
		}
		stop := w.life.startTyping([]botapi.Update{{Message: dm(ann, "more")}, {Message: dm(owner, "hello")}})
		if w.typing(ann) || !w.typing(owner) {
			t.Errorf("typing for the flood: %v, and for the admin: %v", w.typing(ann), w.typing(owner))
		}
		stop()
		w.shows(ann, "re:look", "re:two", "too fast")
	})
}

func TestABurstIsOneMessage(t *testing.T) {
	long := strings.Repeat("é", 4096)
	for name, c := range map[string]struct {
		chat     int64
		messages []*botapi.Message
		gap      time.Duration
		text     string
		quotes   int
	}{
		"album":          {owner, []*botapi.Message{dm(owner, "", photo("a", "x")), dm(owner, "these", photo("b", "x")), dm(owner, "", photo("c", "x"))}, 800 * time.Millisecond, "these", 3},
		"split text":     {owner, []*botapi.Message{dm(owner, long), dm(owner, long[:7000]), dm(owner, "end")}, 800 * time.Millisecond, long + long[:7000] + "\nend", 0},
		"forwards":       {owner, []*botapi.Message{dm(owner, "sum up"), dm(owner, "/stop", forwarded), dm(owner, "b", forwarded)}, 100 * time.Millisecond, "sum up", 2},
		"caption last":   {club, []*botapi.Message{says(owner, club, "", photo("a", "x")), says(owner, club, "", photo("b", "x")), says(owner, club, "@oa_bot these", photo("c", "x"))}, 100 * time.Millisecond, "these", 3},
		"album in group": {club, []*botapi.Message{says(owner, club, "@oa_bot these", photo("a", "x")), says(owner, club, "", photo("b", "x"))}, 0, "these", 2},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, served, func(w *world) {
				// The chat has had a forward, so that a comment waits.
				w.send(dm(owner, "/start"))
				w.must(w.db.Exec(store.Committed, `UPDATE telegram_chats SET thread = json_object('forwarded', ?)`, time.Now().Format(time.RFC3339)))
				w.must(w.db.Exec(store.Committed, `DELETE FROM posts`))
				for _, m := range c.messages {
					m.Date = time.Now().Unix()
					w.deliver(m)
					w.pass(c.gap)
				}
				w.pass(3 * time.Second)
				w.submitted(c.text)
				if m := w.history.messages()[0]; len(m.Quotes) != c.quotes || m.Command {
					t.Errorf("it has the quotes %+v, want %d", m.Quotes, c.quotes)
				}
				w.shows(c.chat, "re:")
			})
		})
	}
}

func TestAGroupKeepsItsConversationWhenItMigrates(t *testing.T) {
	const super = -1002000
	inWorld(t, served, func(w *world) {
		member := func(chat int64, text string) *botapi.Message { return says(stranger, chat, "@oa_bot "+text) }
		w.send(member(club, "hold"))
		w.send(says(owner, club, "", func(m *botapi.Message) { m.MigrateTo = super }),
			says(owner, super, "", func(m *botapi.Message) { m.MigrateFrom = club }))
		w.release("hold")
		w.send(member(club, "late"))
		w.crash()
		w.send(member(super, "after"))
		w.shows(super, "re:hold", "re:late", "re:after")
		if to := w.shown(super)[0].ReplyTo; to != 0 {
			t.Errorf("the answer points at message %d, whose id meant the old group", to)
		}
		taken := w.history.messages()
		if last := taken[2]; last.Session != "s1" || last.Chat != taken[0].Chat {
			t.Errorf("after the migration the party is %+v", last.Party)
		}
		if at, ok := w.life.PlaceOf(taken[0].Chat); !ok || at.Chat != super {
			t.Errorf("PlaceOf = %v, %v", at, ok)
		}
	})
}

// fillDisk makes every write to the inbox fail, until the function that it returns is called.
func (w *world) fillDisk() (free func()) {
	for _, verb := range []string{"INSERT", "UPDATE"} {
		w.must(w.db.Exec(store.Committed, `CREATE TRIGGER full_`+verb+` BEFORE `+verb+` ON telegram_inbox BEGIN SELECT RAISE(ABORT, 'disk full'); END`))
	}
	return func() {
		w.must(w.db.Exec(store.Committed, `DROP TRIGGER full_INSERT`))
		w.must(w.db.Exec(store.Committed, `DROP TRIGGER full_UPDATE`))
		w.poll()
		w.pass(10 * time.Second)
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "change hold"))
		free := w.fillDisk()
		w.send(dm(ann, "during"))
		w.release("hold")
		w.pass(time.Minute)
		if len(w.unconfirmed) != 1 || !strings.Contains(w.life.Status().Trouble, "disk full") {
			t.Errorf("%d updates are unconfirmed, and the status is %+v", len(w.unconfirmed), w.life.Status())
		}
		free()
		w.shows(owner, "re:change hold")
		w.shows(ann, "re:during")
		w.submitted("change hold", "during")
		if status := w.life.Status(); status != (Status{}) {
			t.Errorf("afterwards the status is %+v", status)
		}
	})
}

func TestOnlyALikelyCommentWaitsForForwards(t *testing.T) {
	inWorld(t, served, func(w *world) {
		waits := func(m *botapi.Message) bool {
			before := len(w.history.messages())
			w.deliver(m)
			defer w.pass(3 * time.Second)
			return len(w.history.messages()) == before
		}
		if waits(dm(owner, "plain")) {
			t.Error("a message waits in a chat that has had no forward")
		}
		w.send(dm(owner, "news", forwarded))
		w.crash()
		if !waits(dm(owner, "sum up")) || waits(dm(owner, "look", photo("a", ""))) || waits(dm(ann, "plain")) {
			t.Error("the chat's next text should wait, and no photo and no other chat")
		}
		time.Sleep(forwardMemory)
		if waits(dm(owner, "much later")) {
			t.Error("a message waits long after the last forward")
		}
	})
}

func TestAPollThatIsTakenAgainIsJudgedAsAtFirst(t *testing.T) {
	inWorld(t, served, func(w *world) {
		free := w.fillDisk()
		w.send(says(ann, club, "not for the bot", forwarded), says(ann, club, "@oa_bot hello"))
		free()
		w.submitted("hello")
	})
}
