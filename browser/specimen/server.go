package specimen

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"text/template"
	"time"

	"golang.org/x/net/websocket"
)

//go:embed layouts pages static
var content embed.FS

// A Server serves the pages to one driver, and judges what that does to them.
type Server struct {
	// URL is the site. Frames and pop-ups come from partnerURL, which is another site, and so in another process.
	URL, partnerURL string
	site, partner   *httptest.Server
	templates       *template.Template

	mu sync.Mutex
	// visit counts the cases begun, so that a page left open by an earlier one is not heard.
	visit   int
	reports []report
	heard   chan struct{}
	// told is the reply to the last step.
	told string
}

// Start serves the pages on loopback.
func Start() (*Server, error) {
	s := &Server{heard: make(chan struct{}, 1)}
	var err error
	if s.templates, err = template.New("").Funcs(s.functions()).ParseFS(content, "layouts/*", "pages/*"); err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /static/", http.FileServerFS(content))
	routes.Handle("GET /witness", websocket.Handler(func(conn *websocket.Conn) { s.hear(conn.Request(), conn) }))
	routes.HandleFunc("POST /witness", func(_ http.ResponseWriter, r *http.Request) { s.hear(r, r.Body) })
	routes.HandleFunc("GET /api/slow", answerSlowly)
	routes.HandleFunc("GET /api/forecast", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "try later", http.StatusServiceUnavailable)
	})
	routes.HandleFunc("GET /statement/{month}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="statement.txt"`)
		fmt.Fprint(w, statement(r.PathValue("month")))
	})
	routes.HandleFunc("GET /section/{title}", func(w http.ResponseWriter, r *http.Request) { s.render(w, "section", r.PathValue("title")) })
	routes.HandleFunc("GET /{page}", func(w http.ResponseWriter, r *http.Request) { s.render(w, r.PathValue("page"), "") })
	s.site, s.partner = httptest.NewServer(routes), httptest.NewServer(routes)
	s.URL, s.partnerURL = s.site.URL, strings.Replace(s.partner.URL, "127.0.0.1", "localhost", 1)
	return s, nil
}

// Close stops both sites.
func (s *Server) Close() {
	s.site.Close()
	s.partner.Close()
}

func (s *Server) render(w http.ResponseWriter, page, title string) {
	found := s.templates.Lookup(page + ".html")
	if found == nil {
		http.Error(w, "no such page", http.StatusNotFound)
		return
	}
	var html bytes.Buffer
	if err := found.Execute(&html, struct{ Title string }{template.HTMLEscapeString(title)}); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = html.WriteTo(w)
}

// hear takes a page's reports until it closes.
func (s *Server) hear(r *http.Request, from io.Reader) {
	visit, _ := strconv.Atoi(r.URL.Query().Get("visit"))
	for lines := json.NewDecoder(from); ; {
		var next report
		if lines.Decode(&next) != nil {
			return
		}
		s.mu.Lock()
		if visit == s.visit {
			s.reports = append(s.reports, next)
		}
		s.mu.Unlock()
		select {
		case s.heard <- struct{}{}:
		default:
		}
	}
}

func answerSlowly(w http.ResponseWriter, r *http.Request) {
	millis, _ := strconv.Atoi(r.URL.Query().Get("ms"))
	select {
	case <-time.After(time.Duration(millis) * time.Millisecond):
		fmt.Fprint(w, "{}")
	case <-r.Context().Done():
	}
}

func statement(month string) string { return "Statement for " + month + "\n" }
