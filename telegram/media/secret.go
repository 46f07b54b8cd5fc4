package media

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
)

// secretIn completes "the file …" for one that should not reach Telegram's servers by a slip or at a web page's bidding,
// and is "" for any other. A text has its keys taken out on the way, which a file cannot.
func (m *Media) secretIn(file *outbox.File) (string, error) {
	if isSecretName(file.Name) {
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

func isSecretName(name string) bool {
	name = strings.ToLower(name)
	extension := filepath.Ext(name)
	if strings.HasPrefix(name, ".env.") {
		return !slices.Contains([]string{".example", ".sample", ".template", ".dist"}, extension)
	}
	return slices.Contains([]string{".env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".p12", ".pfx", ".jks", ".kdbx"}, extension)
}

// holdsPrivateKey knows the armour of PEM, OpenSSH and PGP, also within a string of JSON.
func holdsPrivateKey(data []byte) bool {
	return bytes.Contains(data, []byte("PRIVATE KEY-----")) || bytes.Contains(data, []byte("PRIVATE KEY BLOCK-----"))
}
