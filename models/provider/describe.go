package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/oa/oa/models/chat"
)

const (
	defaultWindow = 16384
	// anyModel is the name sent to a server that lists none.
	anyModel = "default"

	// A server of one's own gets restarted with other settings; a hosted one does not.
	ownLifetime    = 30 * time.Second
	hostedLifetime = time.Hour
)

// A description is a model as its server runs it, and how to ask it. It does not change once made.
type description struct {
	chat.Info
	backend Backend
	routes  []route
	facts   ModelFacts
	// wholeCalls is set for a server that sends nothing while the model writes a call.
	wholeCalls bool
	// unloaded is set when the window will be known only once a request has loaded the model.
	unloaded bool
	// partial is set when the server was too busy or too ill to answer a probe.
	partial bool
}

// describe returns the kept description if it is still good at the given time, else a new one.
func (m *model) describe(ctx context.Context, at time.Time) (*description, error) {
	m.mu.Lock()
	last, expires := m.known, m.expires
	m.mu.Unlock()
	if last != nil && at.Before(expires) {
		return last, nil
	}
	d, err := m.examine(ctx, last)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		m.failed(err)
		return nil, err
	}
	if d.partial && last != nil && !last.partial {
		d = last
	}
	lifetime := ownLifetime
	if m.hosted() && !d.partial {
		lifetime = hostedLifetime
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.known, m.expires = d, time.Now().Add(lifetime)
	return d, nil
}

func (m *model) examine(ctx context.Context, last *description) (*description, error) {
	found := m.survey(ctx)
	if !found.listed {
		if errors.Is(found.listErr, ErrUnreachable) {
			return nil, found.listErr
		}
		if refused, ok := errors.AsType[*refusal](found.listErr); ok && refused.loading() {
			return nil, m.explainStatus(refused)
		}
	}
	name, err := m.choose(ctx, found, last)
	if err != nil {
		return nil, err
	}
	d := &description{backend: found.backend, partial: found.slow || !found.listed && passes(found.listErr), routes: m.routes(found)}
	listed, _ := found.find(name)
	if found.backend == Ollama {
		card, err := m.show(ctx, name)
		if refused, ok := errors.AsType[*refusal](err); ok && refused.lacksModel() {
			return nil, m.missingModel(name, found)
		}
		listed = card.complete(listed)
		d.partial = passes(err)
		d.facts = ModelFacts{name, listed.Parameters, listed.Window, listed.Bytes, card.cacheBytesPerToken()}
	}
	d.Info = chat.Info{
		Name: name, Parameters: cmp.Or(listed.Parameters, ParametersInName(name)), Window: listed.Window,
		Tools: listed.Tools, Vision: listed.Vision, Thinking: listed.Thinking, Remote: listed.Remote,
	}
	switch {
	case found.backend == Ollama:
		d.Window, d.wholeCalls = lower(m.ollamaWindow(d.facts, last), d.facts.Trained), true
		if !listed.Remote && !m.hosted() {
			d.Slots = 1
		}
	case found.props.Settings != nil:
		d.addProps(found.props)
	case found.product == ollamaAsOpenAI:
		// These routes cannot set the window, and Ollama's default is far below what models are trained for.
		running, loaded := m.running(ctx).find(name)
		d.Window, d.Slots, d.wholeCalls, d.unloaded = running.Window, 1, true, !loaded
	case found.product == lmStudio:
		d.unloaded = !listed.Loaded
	}
	d.Window = lower(d.Window, m.options.Window)
	return d, nil
}

// passes reports whether a probe's failure says nothing of what the server is.
func passes(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status == http.StatusTooManyRequests || refused.status >= http.StatusInternalServerError && !refused.lacksRoute()
	}
	_, broken := errors.AsType[*transient](err)
	return broken || errors.Is(err, context.DeadlineExceeded)
}

// choose returns the user's model, or picks one and then stays with it.
func (m *model) choose(ctx context.Context, found survey, last *description) (string, error) {
	switch {
	case m.options.Model != "":
		return m.options.Model, nil
	case m.hosted():
		return "", fmt.Errorf("%w: none is chosen for %s; name one with %s", ErrNoModel, m.service.name, modelFlags)
	case !found.listed || len(found.models) == 0 && found.backend != Ollama:
		return anyModel, nil
	}
	if last != nil {
		if kept, ok := found.find(last.Name); ok {
			return kept.Name, nil
		}
	}
	if best, ok := Pick(m.detailed(ctx, found)); ok {
		return best.Name, nil
	}
	return "", fmt.Errorf("%w: %s has no local chat model; get one with `oa setup model`, or name one with %s", ErrNoModel, m.URL, modelFlags)
}

// routes lists where to send a chat request. Where the backend was only
// guessed, the other API comes last.
func (s *server) routes(found survey) []route {
	var routes []route
	native := route{s.root + "/api/chat", true}
	if found.backend == Ollama {
		routes = append(routes, native)
	}
	if s.Backend != Ollama {
		for _, base := range found.bases {
			routes = append(routes, route{url: base + "/chat/completions"})
		}
	}
	if s.Backend == "" && found.backend != Ollama && !found.listed {
		routes = append(routes, native)
	}
	return routes
}

func (m *model) ollamaWindow(facts ModelFacts, last *description) int {
	switch {
	case m.options.Window > 0:
		return m.options.Window
	case last != nil && last.facts == facts:
		return last.Window
	case m.options.DefaultWindow != nil:
		return cmp.Or(max(m.options.DefaultWindow(facts), 0), defaultWindow)
	}
	return defaultWindow
}

func (d *description) addProps(props llamaProps) {
	denied := func(capability *bool) bool { return capability != nil && !*capability }
	d.Window, d.Slots, d.Vision = int(props.Settings.Window), int(props.Slots), props.Modalities.Vision
	d.Tools = !denied(props.Caps.Tools) && !denied(props.Caps.Calls)
	d.Thinking = strings.Contains(props.Template, "enable_thinking") || strings.Contains(props.Template, thinkOpen)
}

// lower returns the smaller of two sizes, where 0 is unknown.
func lower(a, b int) int {
	if a <= 0 || b <= 0 {
		return max(a, b, 0)
	}
	return min(a, b)
}
