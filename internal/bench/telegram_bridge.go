package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

const (
	// thinkTime keeps an answer from overtaking its typing indicator.
	thinkTime = 200 * time.Millisecond
	// atLength asks for 4 KB of Markdown.
	atLength    = " at length"
	markPrefix  = "ticket-"
	answerLimit = 2 * time.Minute
)

// A bridge is an oa that serves everyone on a Telegram server of its own, with a scripted model.
type bridge struct {
	*bench
	oa     *oa
	server *telegramtest.Server
	model  *modelserver.Server
	admin  telegramtest.User
	// serial numbers both users and messages.
	serial atomic.Int64
}

// A message was sent to the bot. Its mark is in no other, and comes back at the start of its answer.
type message struct {
	chat int64
	mark string
	sent time.Time
}

func (b *bridge) open(ctx context.Context) (err error) {
	if b.server, err = telegramtest.Start(telegramtest.Config{}); err != nil {
		return err
	}
	config := modelserver.Config{API: modelserver.OpenAI, Window: scriptedWindow, Parameters: 70e9, DropBodies: true, Script: answerMark}
	if b.model, err = modelserver.Start(config); err != nil {
		return err
	}
	dir, err := b.largeProject(ctx)
	if err != nil {
		return err
	}
	if b.oa, err = b.scriptedOA(); err != nil {
		return err
	}
	b.admin = telegramtest.Person(1001, "ann")
	b.server.Join(b.admin.Chat())
	for _, args := range [][]string{
		{"config", "set", "telegram.apiUrl", b.server.URL},
		{"config", "set", "backend", "openai"},
		{"config", "set", "backendUrl", b.model.URL},
		{"config", "set", "model", b.model.Model},
		{"config", "set", "telegram.allow", "everyone"},
		{"config", "set", "telegram.messagesPerMinute", "0"},
		{"config", "set", "telegram.tokensPerDay", "0"},
		{"config", "set", "telegram.publicTokensPerDay", "0"},
		{"--yes", "/telegram --key " + b.server.Token},
		{"--yes", fmt.Sprint("/telegram --admin ", b.admin.ID)},
		{"--yes", "/telegram start"},
	} {
		cmd := b.oa.command(ctx, args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("oa %s: %w: %s", strings.Join(args, " "), err, out)
		}
	}
	polling, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	if err := b.server.Wait(polling, b.server.Polling); err != nil {
		return fmt.Errorf("wait for the bridge to poll: %w", err)
	}
	first, err := b.ask(ctx, b.admin, "")
	if err != nil {
		return err
	}
	return b.reportDelays("the first message", []message{first}, true)
}

func (b *bridge) close() {
	if b.oa != nil {
		b.oa.shutdown()
	}
	if b.model != nil {
		b.model.Close()
	}
	if b.server != nil {
		b.server.Close()
	}
}

// newestMark returns the mark of the message that a request is to answer, and the words after it.
func newestMark(r modelserver.Request) (mark, rest string) {
	for _, m := range slices.Backward(r.Messages) {
		if at := strings.LastIndex(m.Text, markPrefix); m.Role == "user" && at >= 0 {
			mark, rest, _ = strings.Cut(m.Text[at:], ".")
			return mark + ".", rest
		}
	}
	return "", ""
}

func answerMark(r *modelserver.Request) modelserver.Step {
	mark, rest := newestMark(*r)
	switch {
	case isAside(*r):
		return modelserver.Say("Tickets")
	case strings.HasPrefix(rest, atLength):
		return modelserver.Say(mark + "\n\n" + sections(0, 14, "\n")).After(thinkTime)
	}
	return modelserver.Say(mark + " It is **fine**.").After(thinkTime)
}

func (b *bridge) stranger() telegramtest.User {
	id := 2000 + b.serial.Add(1)
	return telegramtest.Person(id, fmt.Sprint("user", id))
}

// compose starts the message's clock.
func (b *bridge) compose(from telegramtest.User, manner string) (message, telegramtest.Draft) {
	mark := fmt.Sprintf("%s%d.", markPrefix, b.serial.Add(1))
	return message{from.ID, mark, time.Now()}, from.Says("Tell me about " + mark + manner)
}

// ask sends a message, and returns once its chat shows the answer.
func (b *bridge) ask(ctx context.Context, from telegramtest.User, manner string) (message, error) {
	m, draft := b.compose(from, manner)
	b.server.Send(draft)
	return m, b.awaitAnswer(ctx, m)
}

func (b *bridge) awaitAnswer(ctx context.Context, m message) error {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	_, err := b.server.WaitText(ctx, m.chat, m.mark)
	return err
}

// delays run from a message until its typing indicator, its request to the model, and its answer less the model's own time.
type delays struct{ typing, request, text time.Duration }

func (m message) delays(sent []telegramtest.Request, calls []modelserver.Request) (delays, error) {
	typing := slices.IndexFunc(sent, func(r telegramtest.Request) bool {
		return r.Chat == m.chat && r.Method == "sendChatAction" && r.Arrived.After(m.sent)
	})
	text := slices.IndexFunc(sent, func(r telegramtest.Request) bool { return r.Chat == m.chat && strings.Contains(r.Post.Text, m.mark) })
	call := slices.IndexFunc(calls, func(r modelserver.Request) bool {
		mark, _ := newestMark(r)
		return mark == m.mark && !isAside(r)
	})
	switch {
	case text < 0 || call < 0:
		return delays{}, fmt.Errorf("the model did not answer %s", m.mark)
	case typing < 0 || typing > text:
		return delays{}, fmt.Errorf("no typing indicator came before the answer to %s", m.mark)
	}
	return delays{sent[typing].Arrived.Sub(m.sent), calls[call].Received.Sub(m.sent), sent[text].Arrived.Sub(m.sent) - thinkTime}, nil
}
