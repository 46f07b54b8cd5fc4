package browser

import (
	"mime"
	"net/http"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
)

// fileHost is where the proxy shows local files. Chrome is never given a file: address, from which a page can frame any other.
const fileHost = "file.localhost"

// files serves the local files that calls have opened, and what a page needs to look right if the gate lets that be read unasked.
type files struct {
	mu     sync.Mutex
	env    *tool.Env
	opened map[string]bool
}

// assetEndings lists what a file's page may load, by Sec-Fetch-Dest. It can fetch no file's text, and frame none.
var assetEndings = map[string][]string{
	"document": {".html", ".htm"},
	"style":    {".css"},
	"script":   {".js", ".mjs"},
	"image":    {".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico"},
	"font":     {".woff", ".woff2", ".ttf", ".otf"},
}

// fileURL is the address at which the browser sees a path.
func fileURL(path string) *url.URL {
	return &url.URL{Scheme: "http", Host: fileHost, Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
}

// isSite reports whether an address is a web host's, and not that of a file or of a page which a script or Chrome has made.
func isSite(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.Host != fileHost
}

func pathOf(address *url.URL) string {
	if runtime.GOOS == "windows" {
		return filepath.FromSlash(strings.TrimPrefix(address.Path, "/"))
	}
	return address.Path
}

// open admits a resolved path that the gate has let be read.
func (f *files) open(env *tool.Env, path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.opened == nil {
		f.opened = map[string]bool{}
	}
	f.env, f.opened[path] = env, true
}

// heed has requests judged by the rights of the latest call.
func (f *files) heed(env *tool.Env) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.env = env
}

func (f *files) offline() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.env == nil || f.env.Offline != nil && f.env.Offline()
}

func (f *files) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	env, path := f.admit(r)
	if path == "" {
		http.Error(w, "A page may not load this file.", http.StatusForbidden)
		return
	}
	file, _, err := place.Open(env, path)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "no-referrer")
	// A worker would outlive the page, and with it the judgement of what it may reach.
	w.Header().Set("Content-Security-Policy", "worker-src blob:")
	if f.offline() {
		// This holds to the page's last moment, when the proxy has to let the next page's requests through.
		w.Header().Add("Content-Security-Policy", "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:")
	}
	if kind := mime.TypeByExtension(filepath.Ext(path)); strings.HasPrefix(kind, "text/") && !slices.Contains([]string{"text/html", "text/css", "text/javascript"}, strings.Split(kind, ";")[0]) {
		// Chrome would download it.
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	}
	http.ServeContent(w, r, path, time.Time{}, file)
}

// admit returns the file that a request may have, or "".
func (f *files) admit(r *http.Request) (*tool.Env, string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.opened) == 0 || r.Method != http.MethodGet {
		return nil, ""
	}
	path, err := f.env.Resolve(pathOf(r.URL))
	// Only Chrome can set these.
	from, use := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Sec-Fetch-Dest")
	switch {
	case err != nil:
	case f.opened[path] && use == "document" && (from == "none" || from == "same-origin"):
		return f.env, path
	case from == "same-origin" && slices.Contains(assetEndings[use], strings.ToLower(filepath.Ext(path))) &&
		place.Visible(f.env, path) && (f.env.Readable == nil || f.env.Readable(path)):
		return f.env, path
	}
	return nil, ""
}
