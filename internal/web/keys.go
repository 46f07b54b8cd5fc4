package web

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/atomicfile"
)

// linkLife bounds how long a link that was left on a screen is of use.
const linkLife = 10 * time.Minute

// keys holds the key of the one link that is open, and the token for which it is exchanged.
// The token is never a cookie, which the browser would send to every port of this machine.
type keys struct {
	mu        sync.Mutex
	key, file string
	lapses    time.Time
	token     string
}

// A Link lets one browser in, once.
type Link struct {
	URL string `json:"url"`
	// File is a page in oa's home that leads there.
	File string `json:"-"`
}

// NewLink makes a link, in place of the last.
func (s *Server) NewLink() (Link, error) {
	k, key := &s.keys, rand.Text()
	k.mu.Lock()
	defer k.mu.Unlock()
	dir := api.LinksDir(s.options.Home)
	link := Link{URL: "http://127.0.0.1:" + s.port + "/" + api.LinkMark + key, File: filepath.Join(dir, s.port+".html")}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return link, err
	}
	sweep(dir)
	page := fmt.Appendf(nil, `<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="0;url=%[1]s"><title>oa</title><a href="%[1]s">Open oa</a>`, link.URL)
	if err := atomicfile.Write(link.File, page, 0o600); err != nil {
		return link, err
	}
	// The wall clock goes on while the machine sleeps.
	k.key, k.file, k.lapses = key, link.File, time.Now().Round(0).Add(linkLife)
	return link, nil
}

// sweep removes the lapsed links that a killed process has left.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > linkLife {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func same(given, secret string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// exchange returns the token, or "" for a key that is wrong, used or old.
func (k *keys) exchange(key string) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !same(key, k.key) || time.Now().After(k.lapses) {
		return ""
	}
	k.key = ""
	_ = os.Remove(k.file)
	if k.token == "" {
		k.token = rand.Text()
	}
	return k.token
}

func (k *keys) admits(token string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return same(token, k.token)
}

func (k *keys) drop() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.key != "" {
		_ = os.Remove(k.file)
	}
	k.key, k.token = "", ""
}

const newLinkAdvice = "Press Enter where “oa web” is running, or run it again, for a new link."

type entry struct {
	Key string `json:"key"`
}

func (s *Server) enter(w http.ResponseWriter, _ *http.Request, e entry) {
	token := s.keys.exchange(e.Key)
	if token == "" {
		http.Error(w, "This link has been used, or is over ten minutes old. "+newLinkAdvice, http.StatusUnauthorized)
		return
	}
	reply(w, struct {
		Token string `json:"token"`
	}{token}, nil)
}

func (s *Server) admitted(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.keys.admits(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) {
			http.Error(w, "This browser has not been let in. "+newLinkAdvice, http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}
