package telegram

import (
	"crypto/rand"
	"regexp"
	"slices"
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
	// The "bot" of an address may stand before a ticket, as it stood before the token.
	_, serial, isTicket := strings.Cut(cleanToken(given), ticketPrefix)
	held, ok := p.LoadAndDelete(ticketPrefix + serial)
	switch {
	case ok && held.(pastedKey).deleted():
		return held.(pastedKey).token, "Your message held the token, so I deleted it.", nil
	case ok:
		return held.(pastedKey).token, deleteIt, nil
	case c.Chat == "" || strings.HasPrefix(given, "$"):
		return given, "", nil
	case isTicket && !isToken(given):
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
	if tokens := tokensInCommand(m.Text); len(tokens) > 0 {
		in.hold(m, tokens)
	}
	for ; m != nil; m = m.ReplyTo {
		mask(m, slices.Concat(tokensIn(in.line.route.token), tokensInCommand(m.Text), tokensInCommand(m.Caption)))
	}
}

// hold puts a ticket in the place of each token that the admin has typed, and deletes the message from the chat.
func (in screened) hold(m *botapi.Message, tokens []string) {
	if rank := in.crew.keeper.Judge(m); rank != desk.Admin && rank != desk.AdminInGroup {
		return
	}
	chat, id := m.Chat.ID, m.ID
	deleted := sync.OnceValue(func() bool { return in.line.client.DeleteMessage(in.ctx, chat, id) == nil })
	go deleted()
	for _, token := range tokens {
		ticket := (ticketPrefix + strings.Repeat(rand.Text(), len(token)))[:len(token)]
		m.Text = strings.ReplaceAll(m.Text, token, ticket)
		in.line.service.pasted.Store(ticket, pastedKey{token, deleted})
	}
}

// mask looks for the secret half of each token, since an address may have the colon escaped.
func mask(m *botapi.Message, tokens []string) {
	texts := []*string{&m.Text, &m.Caption}
	if m.Quote != nil {
		texts = append(texts, &m.Quote.Text)
	}
	if m.Document != nil {
		texts = append(texts, &m.Document.Name)
	}
	for _, entities := range [][]botapi.Entity{m.Entities, m.CaptionEntities} {
		for i := range entities {
			texts = append(texts, &entities[i].URL)
		}
	}
	for _, token := range tokens {
		_, secret, _ := strings.Cut(token, ":")
		for _, text := range texts {
			*text = strings.ReplaceAll(*text, secret, strings.Repeat("*", len(secret)))
		}
	}
}

// tokensInCommand allows for a slip in the command's name. Any other text may be a task about another bot, and keeps its token.
func tokensInCommand(text string) []string {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "@") {
		_, text, _ = strings.Cut(text, " ")
	}
	name, isCommand := strings.CutPrefix(strings.TrimSpace(text), "/")
	if !isCommand || !strings.HasPrefix(strings.ToLower(strings.TrimSpace(name)), "tel") {
		return nil
	}
	return tokensIn(text)
}

// tokenShape wants half of a real secret's length, which spares a time of day and catches a token that was cut short.
var tokenShape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9]+:[\w-]{17,}`) })

func tokensIn(text string) []string { return tokenShape().FindAllString(text, -1) }
