package botapi

import (
	"context"
	"unicode/utf16"
)

// GetMe returns the bot, and so checks the token.
func (c *Client) GetMe(ctx context.Context) (User, error) {
	var me User
	err := c.call(ctx, "getMe", patience, struct{}{}, &me)
	return me, err
}

// A Command is a line of the bot's menu. Its Name has up to 32 of a-z, 0-9 and _, and no slash.
type Command struct {
	Name        string `json:"command"`
	Description string `json:"description"`
}

// SetCommands sets the menu of one chat, or with chat 0 that of everyone else. An empty list removes it.
// Descriptions are cut to Telegram's limit.
func (c *Client) SetCommands(ctx context.Context, chat int64, commands []Command) error {
	const descriptionLimit = 256
	type scope struct {
		Type string `json:"type"`
		Chat int64  `json:"chat_id"`
	}
	var params struct {
		Commands []Command `json:"commands,omitempty"`
		Scope    scope     `json:"scope,omitzero"`
	}
	if chat != 0 {
		params.Scope = scope{"chat", chat}
	}
	if len(commands) == 0 {
		return c.call(ctx, "deleteMyCommands", patience, params, nil)
	}
	for _, command := range commands {
		params.Commands = append(params.Commands, Command{command.Name, shorten(command.Description, descriptionLimit)})
	}
	return c.call(ctx, "setMyCommands", patience, params, nil)
}

// AnswerPress stops a button's spinner, and briefly shows text, cut to Telegram's limit, if there is any.
func (c *Client) AnswerPress(ctx context.Context, queryID, text string) error {
	const answerLength = 200
	return c.call(ctx, "answerCallbackQuery", patience, struct {
		ID   string `json:"callback_query_id"`
		Text string `json:"text,omitempty"`
	}{queryID, shorten(text, answerLength)}, nil)
}

// shorten cuts text to limit UTF-16 code units.
func shorten(text string, limit int) string {
	units, cut := 0, 0
	for i, r := range text {
		if units < limit {
			cut = i
		}
		if units += utf16.RuneLen(r); units > limit {
			return text[:cut] + "…"
		}
	}
	return text
}
