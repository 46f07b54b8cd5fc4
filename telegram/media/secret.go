package media

import (
	"bytes"

	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
)

// secretIn completes "the file …" for one that should not reach Telegram's servers by a slip or at a web page's bidding,
// and is "" for any other. A text has its keys taken out on the way, which a file cannot.
func (m *Media) secretIn(file *outbox.File) (string, error) {
	if secrets.IsFileName(file.Name) {
		return "is named like a file of secrets", nil
	}
	if holdsPrivateKey(file.Data) {
		return "holds a private key", nil
	}
	c, err := m.desk.Caller(desk.Party{Rank: desk.Admin})
	if err != nil {
		return "", err
	}
	redactor, _ := c.Redactor()
	if text := string(file.Data); redactor.Redact(text) != text {
		return "holds a key or password that oa knows", nil
	}
	return "", nil
}

// holdsPrivateKey knows the armour of PEM, OpenSSH and PGP, also within a string of JSON.
func holdsPrivateKey(data []byte) bool {
	return bytes.Contains(data, []byte("PRIVATE KEY-----")) || bytes.Contains(data, []byte("PRIVATE KEY BLOCK-----"))
}
