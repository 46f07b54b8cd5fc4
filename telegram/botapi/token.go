package botapi

import (
	"errors"
	"strconv"
	"strings"
)

var errBadToken = errors.New("that is not a bot's token; copy it whole from @BotFather, where it looks like 123456789:AAH…")

// BotID returns the id with which a token of Telegram's begins. The error, for a text of another shape, does not repeat it.
// New is less strict, since other servers hand out other tokens.
func BotID(token string) (int64, error) {
	digits, secret, _ := strings.Cut(token, ":")
	id, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || id <= 0 || secret == "" || strings.ContainsFunc(token, notInToken) {
		return 0, errBadToken
	}
	return id, nil
}

func notInToken(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != ':' && r != '_' && r != '-'
}

// scrub also removes the secret half alone, which is what is left to find where a proxy has escaped the colon.
func (c *Client) scrub(text string) string {
	const mark, shortestSecret = "<token>", 8
	text = strings.ReplaceAll(text, c.token, mark)
	if _, secret, _ := strings.Cut(c.token, ":"); len(secret) >= shortestSecret {
		text = strings.ReplaceAll(text, secret, mark)
	}
	return text
}
