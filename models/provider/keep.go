package provider

import (
	"context"
	"encoding/json"
	"time"

	"github.com/oa/oa/models/chat"
)

// Renew tells Ollama anew how long to keep a model that New returned, and leaves its cache be. Other servers decide that themselves.
func Renew(ctx context.Context, of chat.Model) error {
	m := of.(*model)
	if m.invalid != nil {
		return m.invalid
	}
	d, err := m.describe(ctx, time.Time{})
	if err != nil {
		return err
	}
	x := &exchange{model: m, description: d, route: m.learned().route(d)}
	if !x.route.ollama {
		return nil
	}
	// A chat with no messages only loads the model. It names the window too, since another one would load it again.
	load := body{requestHead(x.Name, nil), []byte("],"), closeFields(x.ollamaFields(), "format", nil)}
	_, err = probe[json.RawMessage](ctx, m.server, x.route.url, load, m.options.Silence)
	return err
}

// Unload has Ollama free a model's memory once no request uses it. unloads is false for other servers, which cannot be told to.
func Unload(ctx context.Context, of chat.Model) (unloads bool, err error) {
	m := of.(*model)
	if m.invalid != nil {
		return false, m.invalid
	}
	d, err := m.describe(ctx, time.Time{})
	if err != nil {
		return false, err
	}
	x := &exchange{model: m, description: d, route: m.learned().route(d)}
	if !x.route.ollama {
		return false, nil
	}
	unload := body{requestHead(x.Name, nil), []byte(`],"stream":false,"keep_alive":0}`)}
	_, err = probe[json.RawMessage](ctx, m.server, x.route.url, unload, m.options.Silence)
	return true, err
}
