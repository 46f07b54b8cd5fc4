package web

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/project"
)

const maxRequestBytes = 4 << 20

func decoded[Request any](handle func(http.ResponseWriter, *http.Request, Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&request)
		if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
			http.Error(w, "The message is over 4 MiB; save it to a file, and name that in the message.", http.StatusRequestEntityTooLarge)
		} else if err != nil {
			http.Error(w, "The request cannot be read: "+err.Error(), http.StatusBadRequest)
		} else {
			handle(w, r, request)
		}
	}
}

func reply[Answer any](w http.ResponseWriter, answer Answer, err error) {
	if err != nil {
		http.Error(w, explain(err), http.StatusConflict)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	// A page that has gone cannot be told.
	_ = json.NewEncoder(w).Encode(answer)
}

// explain leaves trust to the terminal, which shows what is being trusted.
func explain(err error) string {
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Code == api.NeedsTrust {
		return display.Clean(refusal.Subject) + " is not trusted yet; run “oa trust” there, and send this again."
	}
	return display.Clean(err.Error())
}

// A message is a task or a slash command, typed or behind a button.
type message struct {
	Project string `json:"project"`
	Session string `json:"session"`
	Text    string `json:"text"`
}

func (s *Server) say(w http.ResponseWriter, r *http.Request, m message) {
	var answer api.Reply
	place, err := s.placeIn(m.Project)
	if strings.TrimSpace(m.Text) == "" {
		err = errors.New("the message is empty; type a task or a /command")
	}
	if err == nil {
		err = s.options.WithDaemon(r.Context(), func(client *api.Client) (err error) {
			answer, err = client.Say(r.Context(), api.Submit{Place: place, Text: m.Text, Session: m.Session, Web: true, CanAsk: true, Regardless: true})
			return err
		})
	}
	answer.Text = display.Clean(strings.TrimSpace(strings.Join(append(answer.Notices, answer.Text), "\n")))
	reply(w, answer, err)
}

// placeIn gives another project the PATH and toolchain of its own last task, since this shell's were not meant for it.
func (s *Server) placeIn(root string) (place api.Place, err error) {
	if place = s.options.Place; root != "" && root != s.options.Project {
		place.Dir = root
		place.Environ, err = project.ToolchainOf(s.options.Home, root).Over(place.Environ)
	}
	return place, err
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, answer api.Answer) {
	reply(w, api.Empty{}, s.options.WithDaemon(r.Context(), func(client *api.Client) error { return client.Answer(r.Context(), answer) }))
}
