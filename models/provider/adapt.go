package provider

import (
	"errors"
	"net/http"
	"strings"

	"github.com/oa/oa/models/chat"
)

// lessons are what a server's refusals have shown it not to take.
type lessons struct {
	// routeURL is the chat route that answers, where that is not the first.
	routeURL string

	noTools, noThink                                 bool
	noStreamOptions, noTemperature, noTemplateKwargs bool
	noMaxTokens, noMaxCompletionTokens               bool
}

// A route is a place to send a chat request, and the API spoken there.
type route struct {
	url    string
	ollama bool
}

func (l lessons) route(d *description) route {
	for _, r := range d.routes {
		if r.url == l.routeURL {
			return r
		}
	}
	return d.routes[0]
}

// adapt changes l so that the request may pass, and reports whether it did.
// Every change is one way, so adapting ends.
func (x *exchange) adapt(r *refusal, explained error, l *lessons) bool {
	_, overflow := errors.AsType[*chat.OverflowError](explained)
	if overflow || errors.Is(explained, chat.ErrNoTools) || errors.Is(explained, chat.ErrNoSchema) {
		return false
	}
	if r.lacksRoute() {
		for i, tried := range x.routes[:len(x.routes)-1] {
			if tried == x.route {
				l.routeURL = x.routes[i+1].url
				return true
			}
		}
		return false
	}
	// Older llama-server builds refuse a field with a 500.
	words := r.words()
	if r.status != http.StatusBadRequest && r.status != http.StatusUnprocessableEntity && !strings.Contains(words, "unsupported param") {
		return false
	}
	compatible, bounded := !x.route.ollama, x.req.MaxTokens > 0
	for _, field := range []struct {
		name    string
		sent    bool
		dropped *bool
	}{
		{"support thinking", x.route.ollama && x.Thinking, &l.noThink},
		{"stream_options", compatible, &l.noStreamOptions},
		{"include_usage", compatible, &l.noStreamOptions},
		{"chat_template_kwargs", compatible && x.takesTemplateKwargs(), &l.noTemplateKwargs},
		{"max_tokens", compatible && bounded, &l.noMaxTokens},
		{"max_completion_tokens", compatible && bounded && l.noMaxTokens, &l.noMaxCompletionTokens},
		{"max_tokens", compatible && bounded && l.noMaxTokens, &l.noMaxCompletionTokens},
		{"temperature", compatible && x.req.Temperature != nil, &l.noTemperature},
	} {
		if field.sent && !*field.dropped && strings.Contains(words, field.name) {
			*field.dropped = true
			return true
		}
	}
	return false
}
