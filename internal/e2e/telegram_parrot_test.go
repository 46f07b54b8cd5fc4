//go:build linux

package e2e

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

var (
	bob, eve    = telegramtest.Person(1002, "bob"), telegramtest.Person(1003, "eve")
	wordPattern = regexp.MustCompile(`\bw-[a-z0-9]+`)
)

// A parrot is a model for chats that run side by side. It answers "heard w-a w-b" to the words of that form which it has yet to answer.
type parrot struct {
	mu     sync.Mutex
	tricks map[string][]modelserver.Script
}

func newParrotBridge(t *testing.T, settings ...string) (*bridge, *parrot) {
	p := &parrot{tricks: map[string][]modelserver.Script{}}
	return newScriptedBridge(t, p.answer, settings...), p
}

// on queues steps that come before the answer to a word.
func (p *parrot) on(word string, steps ...modelserver.Step) {
	for _, step := range steps {
		p.then(word, func(*modelserver.Request) modelserver.Step { return step })
	}
}

func (p *parrot) then(word string, trick modelserver.Script) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tricks[word] = append(p.tricks[word], trick)
}

// hold keeps the next request about a word waiting until release, and then answers it with step.
func (p *parrot) hold(word string, step modelserver.Step) (release func()) {
	gate := make(chan struct{})
	p.on(word, step.When(gate))
	return func() { close(gate) }
}

func (p *parrot) answer(r *modelserver.Request) modelserver.Step {
	words := openWords(*r)
	p.mu.Lock()
	for _, word := range words {
		if tricks := p.tricks[word]; len(tricks) > 0 {
			p.tricks[word] = tricks[1:]
			p.mu.Unlock()
			return tricks[0](r)
		}
	}
	p.mu.Unlock()
	return modelserver.Say("heard " + strings.Join(words, " "))
}

func openWords(r modelserver.Request) (words []string) {
	for _, m := range r.Messages {
		if m.Role == "user" {
			words = append(words, wordPattern.FindAllString(m.Text, -1)...)
		} else if m.Role == "assistant" && len(m.Calls) == 0 {
			words = nil
		}
	}
	return words
}

// asked returns the model's requests in which a word awaited its answer.
func (b *bridge) asked(word string) []modelserver.Request {
	return slices.DeleteFunc(b.model.Requests(), func(r modelserver.Request) bool { return !slices.Contains(openWords(r), word) })
}

func (b *bridge) awaitAsked(word string, times int) modelserver.Request {
	b.Helper()
	b.await("a request about "+word, func() bool { return len(b.asked(word)) >= times })
	return b.asked(word)[times-1]
}

func (b *bridge) neverAsked(words ...string) {
	b.Helper()
	for _, word := range words {
		if requests := b.asked(word); len(requests) > 0 {
			b.Errorf("%s reached the model: %s", word, requests[0].Last().Text)
		}
	}
}

// recalls fails the test unless the conversation in which word was asked had, before it, just these words.
func (b *bridge) recalls(word string, earlier ...string) {
	b.Helper()
	var got []string
	for _, m := range b.awaitAsked(word, 1).Messages {
		if m.Role == "user" {
			got = append(got, wordPattern.FindAllString(m.Text, -1)...)
		}
	}
	if want := append(slices.Clip(earlier), word); !slices.Equal(got, want) {
		b.Errorf("the conversation holds %q, want %q", got, want)
	}
}

// shows fails the test unless the bot's posts in a chat come to be these, each known by a part of its text.
func (b *bridge) shows(chat int64, parts ...string) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	holds := func(p telegramtest.Post, part string) bool { return strings.Contains(p.Text, part) }
	if b.tg.Wait(ctx, func() bool { return slices.EqualFunc(b.tg.Posts(chat), parts, holds) }) != nil {
		b.Errorf("want the posts %q in:\n%s", parts, b.tg.Transcript(chat))
	}
}

// mention returns a message that addresses the bot in a group.
func (b *bridge) mention(from telegramtest.User, group telegramtest.Chat, text string) telegramtest.Draft {
	return from.Says("@" + b.tg.Bot.Username + " " + text).In(group)
}

// awaitStatus waits until `/telegram status` holds text.
func (b *bridge) awaitStatus(text string) {
	b.Helper()
	b.await("the status "+text, func() bool { return strings.Contains(b.oa("/telegram status"), text) })
}

// finish is ask that also waits for the turn's end. The admin sees an answer a moment before that, and a message would still steer.
func (b *bridge) finish(message telegramtest.Draft, want string) {
	b.Helper()
	b.ask(message, want)
	b.awaitIdle()
}

// awaitIdle waits until the work that has begun is over, and each reply is recorded as delivered.
func (b *bridge) awaitIdle() {
	b.Helper()
	b.settle()
	b.await("an idle bridge", func() bool {
		status := b.oa("/telegram status")
		return !strings.Contains(status, "at work") && !strings.Contains(status, "to send")
	})
}
