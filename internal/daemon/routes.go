package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// An audience says whose token a route takes.
type audience bool

const (
	ownerOnly    audience = false
	commandsAlso audience = true
)

func (d *daemon) routes() http.Handler {
	mux := http.NewServeMux()
	for route, handler := range map[string]http.HandlerFunc{
		api.RouteStatus:     serve(d, commandsAlso, answering(d.status)),
		api.RouteTool:       serve(d, commandsAlso, answering(d.runTool)),
		api.RouteSubmit:     serve(d, ownerOnly, d.submit),
		api.RouteVitals:     serve(d, ownerOnly, answering(d.vitals)),
		api.RouteArguments:  serve(d, ownerOnly, answering(d.arguments)),
		api.RouteSay:        serve(d, ownerOnly, answering(d.say)),
		api.RouteWatch:      serve(d, ownerOnly, d.watch),
		api.RouteDashboard:  serve(d, ownerOnly, d.dashboard),
		api.RouteEvents:     serve(d, ownerOnly, answering(d.events)),
		api.RouteRecall:     serve(d, ownerOnly, answering(d.recall)),
		api.RouteAnswer:     serve(d, ownerOnly, answering(d.answer)),
		api.RouteDraft:      serve(d, ownerOnly, answering(d.draft)),
		api.RouteReceipt:    serve(d, ownerOnly, answering(d.receipt)),
		api.RouteOwed:       serve(d, ownerOnly, answering(d.owed)),
		api.RouteShutdown:   serve(d, ownerOnly, answering(d.shutdown)),
		api.RouteSessions:   serve(d, ownerOnly, answering(d.sessions)),
		api.RouteTranscript: serve(d, ownerOnly, answering(d.transcript)),

		api.RouteWindowOpen:  serve(d, ownerOnly, answering(d.openWindow)),
		api.RouteWindow:      serve(d, ownerOnly, answering(d.window)),
		api.RouteWindowClose: serve(d, ownerOnly, answering(d.closeWindow)),
	} {
		mux.Handle("POST "+route, handler)
	}
	return d.authenticate(mux)
}

type siteKey struct{}

// commandSite returns the site of the conversation whose command sent the request, or nil for the owner.
func commandSite(ctx context.Context) *agent.Site {
	site, _ := ctx.Value(siteKey{}).(*agent.Site)
	return site
}

func (d *daemon) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site, ok := d.tokens.identify(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if !ok {
			fail(w, &api.Error{Code: api.Forbidden, Message: "the daemon does not know this token; a command's token ends with its task"})
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), siteKey{}, site)))
	})
}

// serve decodes a request, and keeps the daemon alive while it is handled.
func serve[Request any](d *daemon, who audience, handle func(context.Context, http.ResponseWriter, Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		d.owner.reload()
		// A monitor that asks for the status every minute must not keep an idle daemon for ever.
		release, alive := d.life.stirred, !d.life.isOver()
		switch r.URL.Path {
		case api.RouteStatus, api.RouteWindow:
		case api.RouteWatch, api.RouteDashboard:
			release, alive = d.life.attach()
		default:
			release, alive = d.life.hold()
		}
		defer release()
		var request Request
		var err error
		switch {
		case !alive:
			err = agent.ErrClosed
		case who == ownerOnly && commandSite(r.Context()) != nil:
			err = api.ErrOwnerOnly
		default:
			if err = json.NewDecoder(http.MaxBytesReader(w, r.Body, api.MaxRequestBytes)).Decode(&request); err != nil {
				err = feature.Usagef("the request cannot be read: %v", err)
			} else {
				err = handle(r.Context(), w, request)
			}
		}
		if err != nil {
			fail(w, err)
		}
	}
}

// answering adapts a handler whose answer is one JSON value.
func answering[Request, Response any](handle func(context.Context, Request) (Response, error)) func(context.Context, http.ResponseWriter, Request) error {
	return func(ctx context.Context, w http.ResponseWriter, request Request) error {
		response, err := handle(ctx, request)
		if err == nil {
			w.Header().Set("Content-Type", "application/json")
			// A client that has gone cannot be told.
			_ = json.NewEncoder(w).Encode(response)
		}
		return err
	}
}

func fail(w http.ResponseWriter, err error) {
	body := classify(err)
	status := map[api.Code]int{
		api.Failed: http.StatusInternalServerError, api.Usage: http.StatusBadRequest, api.Forbidden: http.StatusForbidden,
		api.NeedsTrust: http.StatusConflict, api.NeedsSetup: http.StatusConflict, api.Closing: http.StatusServiceUnavailable,
	}[body.Code]
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func classify(err error) *api.Error {
	if known, ok := errors.AsType[*api.Error](err); ok {
		return known
	}
	body := &api.Error{Code: api.Failed, Message: err.Error()}
	_, badSetting := errors.AsType[*config.Error](err)
	_, badSession := errors.AsType[*history.NotFoundError](err)
	switch setup, needed := errors.AsType[*feature.NeedsSetup](err); {
	case needed:
		body.Code, body.Subject = api.NeedsSetup, strings.TrimSuffix(setup.Feature+" "+setup.Job, " ")
		body.Optional = setup.Optional
	case badSetting || badSession:
		body.Code = api.Usage
	case errors.Is(err, agent.ErrClosed):
		body.Code = api.Closing
	}
	return body
}

func (d *daemon) shutdown(_ context.Context, request api.Shutdown) (api.Empty, error) {
	if request.Drain {
		if request.Successor != "" && d.alwaysOn() {
			d.successor.Store(&request.Successor)
		}
		d.life.drain()
	} else {
		d.successor.Store(nil)
		d.life.end()
	}
	return api.Empty{}, nil
}

func (d *daemon) answer(_ context.Context, answer api.Answer) (api.Empty, error) {
	return api.Empty{}, d.agent.Answer(answer.Session, answer.ID, answer.Answer)
}

const maxListed = 200

func (d *daemon) sessions(_ context.Context, query api.SessionQuery) ([]history.Session, error) {
	project := ""
	if !query.All {
		c, err := d.caller(query.Place)
		if err != nil {
			return nil, err
		}
		project = c.Project.Root
	}
	sessions, err := d.history.WithChats(project, maxListed)
	for i, session := range sessions {
		sessions[i].Status = d.statusOf(session)
	}
	return sessions, err
}

func (d *daemon) transcript(_ context.Context, query api.SessionQuery) (api.Transcript, error) {
	session, err := d.history.Find(query.ID)
	if err != nil {
		return api.Transcript{}, err
	}
	session.Status = d.statusOf(session)
	entries, err := d.history.Transcript(session.ID)
	return api.Transcript{Session: session, Entries: entries}, err
}
