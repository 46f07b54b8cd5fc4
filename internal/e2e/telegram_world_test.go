//go:build linux

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

// A bridge is a world with a Telegram of its own.
// Its test fails if a request breaks the Bot API's rules, or if the token turns up anywhere but in secrets.json.
type bridge struct {
	*world
	tg    *telegramtest.Server
	admin telegramtest.User
}

// newBridge returns a world whose bridge is on and has an admin.
func newBridge(t *testing.T) *bridge { return addTelegram(newWorld(t)).switchOn() }

// newScriptedBridge is newBridge with a model that answers by script, for chats that run side by side.
// Settings are pairs of key and value.
func newScriptedBridge(t *testing.T, script modelserver.Script, settings ...string) *bridge {
	return addTelegram(newWorldIn(t, "", modelserver.Config{API: modelserver.OpenAI, Script: script})).set(settings...).switchOn()
}

// addTelegram gives a world its Telegram, and leaves the bridge as it is after an install.
func addTelegram(w *world) *bridge {
	b := &bridge{world: w, tg: telegramtest.Run(w.T, telegramtest.Config{}), admin: telegramtest.Person(1001, "ann")}
	w.setenv("OA_TELEGRAM_API_URL=" + b.tg.URL)
	w.Cleanup(func() {
		if w.Failed() {
			w.Logf("the admin's chat:\n%s\ndaemon.log:\n%s", b.tg.Transcript(b.admin.ID), w.read(w.home+"/daemon.log"))
		}
		w.must(w.shutdown())
		b.keptSecret(b.tg.Token)
	})
	return b
}

func (b *bridge) keptSecret(token string) {
	b.Helper()
	_, secret, _ := strings.Cut(token, ":")
	if files := slices.DeleteFunc(filesWith(b.root, secret), func(name string) bool { return name == "secrets.json" }); len(files) > 0 {
		b.Errorf("the token is in %q", files)
	}
	for _, r := range b.model.Requests() {
		if bytes.Contains(r.Body, []byte(secret)) {
			b.Errorf("the token is in the model's request %d", r.Index)
		}
	}
	for _, r := range b.tg.Requests() {
		if strings.Contains(r.Post.Source, secret) && r.Post.From == b.tg.Bot {
			b.Errorf("the token is in %s", r)
		}
	}
}

// set takes pairs of key and value for the home's settings.
func (b *bridge) set(pairs ...string) *bridge {
	b.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		b.oa("config", "set", pair[0], pair[1])
	}
	return b
}

func (b *bridge) switchOn() *bridge {
	b.Helper()
	b.tg.Join(b.admin.Chat())
	b.oa("/telegram --key " + b.tg.Token)
	b.oa(fmt.Sprint("/telegram --admin ", b.admin.ID))
	b.oa("/telegram start")
	b.settle()
	return b
}

// until waits for a condition on the Telegram server alone. Any other needs await.
func (b *bridge) until(what string, met func() bool) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	if b.tg.Wait(ctx, met) != nil {
		b.Fatalf("gave up waiting for %s", what)
	}
}

// settle waits until the bridge has confirmed every update, and polls for more.
// A daemon's first poll returns at once and does not count: a fault that was meant for a later one would meet the next.
func (b *bridge) settle() {
	b.Helper()
	b.until("the bridge to poll", func() bool {
		polls := b.tg.Requests("getUpdates")
		return len(polls) > 0 && polls[len(polls)-1].Params.Int("timeout") > 0 && b.tg.Polling() && len(b.tg.Requests("getUpdates")) == len(polls)
	})
}

// sees returns the bot's newest post in a chat that holds text, once there is one.
func (b *bridge) sees(chat int64, text string) telegramtest.Post {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	post, err := b.tg.WaitText(ctx, chat, text)
	b.must(err)
	return post
}

// after returns the bot's first post that is newer than another in its chat and fits, once there is one.
func (b *bridge) after(earlier telegramtest.Post, what string, fits func(telegramtest.Post) bool) (post telegramtest.Post) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	if b.tg.Wait(ctx, func() bool {
		posts := b.tg.Posts(earlier.Chat)
		i := slices.IndexFunc(posts, func(p telegramtest.Post) bool { return p.ID > earlier.ID && fits(p) })
		if i >= 0 {
			post = posts[i]
		}
		return i >= 0
	}) != nil {
		b.Fatalf("gave up waiting for %s after #%d in:\n%s", what, earlier.ID, b.tg.Transcript(earlier.Chat))
	}
	return post
}

// ask sends a message, and returns the bot's first later post that holds want.
func (b *bridge) ask(message telegramtest.Draft, want string) telegramtest.Post {
	b.Helper()
	return b.after(b.tg.Send(message), fmt.Sprintf("%q", want), func(p telegramtest.Post) bool { return strings.Contains(p.Text, want) })
}

// offered returns the bot's first post after another that has a button with label, once there is one.
func (b *bridge) offered(earlier telegramtest.Post, label string) telegramtest.Post {
	b.Helper()
	return b.after(earlier, "the button "+label, func(p telegramtest.Post) bool {
		_, has := p.Button(label)
		return has
	})
}

// press presses the button of a post whose label holds label, and returns the bot's answer to the press.
func (b *bridge) press(by telegramtest.User, post telegramtest.Post, label string) (answer telegramtest.Answer) {
	b.Helper()
	button, has := post.Button(label)
	if !has {
		b.Fatalf("no button %q below %s", label, post)
	}
	id := b.tg.Press(by, post, button)
	b.until("the answer to a press of "+label, func() (given bool) {
		answer, given = b.tg.Answer(id)
		return given
	})
	return answer
}

// revive starts a daemon, as any command does, after the last has died or was shut down.
func (b *bridge) revive() {
	b.Helper()
	b.oa("/telegram status")
}
