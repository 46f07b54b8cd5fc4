package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/filewatch"
)

// A sight is what a page is looking at.
type sight struct {
	Project string `json:"project"`
	Session string `json:"session"`
}

// An update is one line of the answer to a watch.
type update struct {
	// Parts maps the ids of elements to their new content.
	Parts map[string]string `json:"parts,omitempty"`
	Title string            `json:"title,omitempty"`
	// Project is the one that a message would go to.
	Project string `json:"project,omitempty"`
	Log     *tail  `json:"log,omitempty"`
	// Trouble says why the page is out of date. The next update without it ends that.
	Trouble string `json:"trouble,omitempty"`
}

// watch keeps a page up to date until it goes, through as many daemons as that takes.
func (s *Server) watch(w http.ResponseWriter, r *http.Request, at sight) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	send := func(u update) {
		// A page that has gone shows in the request's context.
		_ = json.NewEncoder(w).Encode(u)
		_ = http.NewResponseController(w).Flush()
	}
	// A daemon that dies at once, again and again, is not started for ever.
	const mostCrashes, steady = 3, time.Minute
	ctx, crashes := r.Context(), 0
	for {
		began := time.Now()
		token, closed, err := s.relay(ctx, at, send)
		if time.Since(began) > steady {
			crashes = 0
		}
		switch {
		case ctx.Err() != nil:
			return
		case closed:
			send(update{Trouble: "oa has been shut down. This page goes on when it is back."})
		case errors.Is(err, api.ErrLost) && crashes < mostCrashes:
			crashes++
			send(update{Trouble: "oa stopped unexpectedly, and is being started again."})
			continue
		default:
			send(update{Trouble: explain(err)})
		}
		if err := s.awaitDaemon(ctx, token); err != nil {
			return
		}
	}
}

// relay draws what one daemon sends, and returns its token and whether it was told to exit.
func (s *Server) relay(ctx context.Context, at sight, send func(update)) (token string, closed bool, err error) {
	query := api.DashboardQuery{Place: s.options.Place, Project: at.Project, Session: at.Session}
	err = s.options.WithDaemon(ctx, func(client *api.Client) error {
		token = s.daemonToken()
		screen := &screen{sight: at, home: s.options.Project}
		return client.Dashboard(ctx, query, func(news api.DashboardUpdate) {
			if closed = news.Closing; !closed {
				send(screen.draw(news, time.Now()))
			}
		})
	})
	return cmp.Or(token, s.daemonToken()), closed, err
}

var errBack = errors.New("a daemon has started")

// awaitDaemon returns when a daemon has written another token than that one, as each does when it starts.
func (s *Server) awaitDaemon(ctx context.Context, token string) error {
	err := filewatch.Watch(ctx, func() error {
		if now := s.daemonToken(); now != "" && now != token {
			return errBack
		}
		return nil
	}, api.TokenPath(s.options.Home))
	if errors.Is(err, errBack) {
		return nil
	}
	return cmp.Or(err, ctx.Err())
}

func (s *Server) daemonToken() string {
	token, _ := os.ReadFile(api.TokenPath(s.options.Home))
	return string(token)
}
