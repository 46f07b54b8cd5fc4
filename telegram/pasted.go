package telegram

import (
	"crypto/rand"
	"strings"
	"sync"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

const ticketPrefix = "held-"

// A pastedKey is a token that the admin typed into a chat. It stays in memory, and the stored message has a ticket in its place.
type pastedKey struct {
	token string
	// deleted reports whether the message is gone from the chat. It waits for Telegram's answer.
	deleted func() bool
}

// pastedKeys maps a ticket to its key.
type pastedKeys struct{ sync.Map }

// redeem returns the token that a ticket stands for, and a word on the message that held it. Any other key comes back as it is.
func (p *pastedKeys) redeem(c *feature.Caller, given string) (key, note string, err error) {
	const deleteIt = "Delete your message, since it holds the token."
	held, ok := p.LoadAndDelete(cleanToken(given))
	switch {
	case ok && held.(pastedKey).deleted():
		return held.(pastedKey).token, "Your message held the token, so I deleted it.", nil
	case ok:
		return held.(pastedKey).token, deleteIt, nil
	case c.Chat == "" || strings.HasPrefix(given, "$"):
		return given, "", nil
	case strings.HasPrefix(cleanToken(given), ticketPrefix):
		return "", "", feature.Usagef("oa has restarted since that token arrived, and keeps none in its inbox; send the command again. If your message is still there, delete it")
	}
	return given, deleteIt, nil
}

// takeKeys takes tokens out of a message before it is stored: those in a /telegram command, and the bot's own wherever it stands.
// What replaces one has its length, so that the entities still fit.
func (in screened) takeKeys(m *botapi.Message) {
	if m == nil {
		return
	}
	l := in.line
	for _, token := range tokensInCommand(m.Text) {
		ticket := (ticketPrefix + strings.Repeat(rand.Text(), len(token)))[:max(len(token), len(ticketPrefix)+1)]
		m.Text = strings.ReplaceAll(m.Text, token, ticket)
		rank := in.crew.keeper.Judge(m)
		if rank != desk.Admin && rank != desk.AdminInGroup {
			continue
		}
		chat, id := m.Chat.ID, m.ID
		deleted := sync.OnceValue(func() bool { return l.client.DeleteMessage(in.ctx, chat, id) == nil })
		go deleted()
		l.service.pasted.Store(ticket, pastedKey{token, deleted})
	}
	if isToken(l.route.token) {
		mask := strings.NewReplacer(l.route.token, strings.Repeat("*", len(l.route.token)))
		for ; m != nil; m = m.ReplyTo {
			m.Text, m.Caption = mask.Replace(m.Text), mask.Replace(m.Caption)
			if m.Quote != nil {
				m.Quote.Text = mask.Replace(m.Quote.Text)
			}
		}
	}
}

func tokensInCommand(text string) (tokens []string) {
	words := strings.Fields(strings.ReplaceAll(text, "=", " "))
	if len(words) > 0 && strings.HasPrefix(words[0], "@") {
		words = words[1:]
	}
	if len(words) == 0 || !strings.HasPrefix(strings.ToLower(words[0]), "/telegram") {
		return nil
	}
	for _, word := range words {
		if isToken(word) {
			tokens = append(tokens, cleanToken(word))
		}
	}
	return tokens
}
