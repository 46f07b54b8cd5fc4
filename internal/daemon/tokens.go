package daemon

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"sync"

	"github.com/oa/oa/agent"
)

// tokens tells the owner from a conversation's command, and both from anyone else.
type tokens struct {
	owner string

	mu sync.Mutex
	// sites is keyed by hash, so that the time of a lookup tells nothing of a token.
	sites map[[sha256.Size]byte]*agent.Site
}

func newTokens() *tokens {
	return &tokens{owner: rand.Text(), sites: map[[sha256.Size]byte]*agent.Site{}}
}

// issue returns a token that gives exactly a site's rights until it is revoked.
func (t *tokens) issue(site *agent.Site) (token string, revoke func()) {
	token = rand.Text()
	key := sha256.Sum256([]byte(token))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sites[key] = site
	return token, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.sites, key)
	}
}

// identify returns the site that a token stands for, which is nil for the owner's.
func (t *tokens) identify(token string) (site *agent.Site, ok bool) {
	if subtle.ConstantTimeCompare([]byte(token), []byte(t.owner)) == 1 {
		return nil, true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	site, ok = t.sites[sha256.Sum256([]byte(token))]
	return site, ok
}
