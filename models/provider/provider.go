// Package provider talks to model servers, through Ollama's own API or the
// OpenAI-compatible stream, and gives each the face of a chat.Model.
//
// A Reply is always whole: a stream that breaks, stalls or ends with no reason
// is tried again a bounded number of times and is then an error. Requests only
// grow, byte for byte. An error names its cause and the repair, and never holds
// the key, which goes to the endpoint's own origin and nowhere else.
package provider

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/oa/oa/models/chat"
)

// A Backend is a kind of server. The empty one is found out by asking the server.
type Backend string

// The kinds of server. All but Ollama speak the OpenAI-compatible stream.
const (
	Ollama   Backend = "ollama"
	OpenAI   Backend = "openai"
	VLLM     Backend = "vllm"
	LlamaCpp Backend = "llamacpp"
)

// An Endpoint is a server and the key for it. URL may be anything that CleanURL takes.
type Endpoint struct {
	Backend  Backend
	URL, Key string
}

// Options say which model to run and how. The zero value is usable.
type Options struct {
	// Model is the server's name for the model. When it is empty, Pick chooses one.
	Model string
	// Window is the user's context size, or 0. It sets Ollama's, lowers another
	// server's, and stands in where the server names none.
	Window int
	// DefaultWindow chooses Ollama's context size when Window is 0. It is asked
	// once for a model, since another answer would reload it. The default is 16,384.
	DefaultWindow func(ModelFacts) int
	// KeepAlive is how long Ollama keeps the model loaded: 30 minutes when 0, for ever when negative.
	KeepAlive time.Duration
	// Threads is Ollama's thread count, or 0 for its own choice.
	Threads int
	// Client defaults to one with no proxy.
	Client *http.Client
	// Silence is how long a reply may pause; the default is 90 seconds. The
	// longer waits, for a model to load or to read a prompt, are multiples of it.
	Silence time.Duration
	// Backoff is the wait before the first retry; the default is half a second.
	Backoff time.Duration
}

// ModelFacts are what Ollama says of a model. A number is 0 where it says nothing.
type ModelFacts struct {
	Name       string
	Parameters int64
	// Trained is the largest context that the model was trained for.
	Trained int
	// Bytes is the size of the weights.
	Bytes int64
	// CacheBytesPerToken is an upper estimate of the memory that a token of context takes.
	CacheBytesPerToken int64
}

// New returns the model at an endpoint. It sends nothing; a bad endpoint is
// reported by the first call. The model is safe for concurrent use.
func New(endpoint Endpoint, options Options) chat.Model {
	options.KeepAlive = cmp.Or(options.KeepAlive, 30*time.Minute)
	options.Silence = cmp.Or(options.Silence, 90*time.Second)
	options.Backoff = cmp.Or(options.Backoff, 500*time.Millisecond)
	s, err := newServer(options.Client, endpoint)
	return &model{server: s, invalid: err, options: options}
}

type model struct {
	*server
	invalid error
	options Options

	mu sync.Mutex
	// known outlives its expiry, to stand in for a server too busy to be asked.
	known   *description
	expires time.Time
	lessons lessons
}

func (m *model) Info(ctx context.Context) (chat.Info, error) {
	var d *description
	err := m.retry(ctx, func(chat.Delta) {}, func() (err error) {
		d, err = m.describe(ctx, time.Now())
		return err
	})
	if err != nil {
		return chat.Info{}, err
	}
	info := d.Info
	info.Tools = info.Tools && !m.learned().noTools
	return info, nil
}

func (m *model) Stream(ctx context.Context, req chat.Request, onDelta func(chat.Delta)) (chat.Reply, error) {
	if err := validate(req); err != nil {
		return chat.Reply{}, err
	}
	if onDelta == nil {
		onDelta = func(chat.Delta) {}
	}
	var reply chat.Reply
	err := m.retry(ctx, onDelta, func() (err error) {
		reply, err = m.attempt(ctx, req, onDelta)
		return err
	})
	return reply, err
}

// attempt sends the request, and sends it again at once for as long as a
// refusal shows how to put it better.
func (m *model) attempt(ctx context.Context, req chat.Request, onDelta func(chat.Delta)) (chat.Reply, error) {
	// Age alone is no reason to probe in the middle of a turn.
	d, err := m.describe(ctx, time.Time{})
	if err != nil {
		return chat.Reply{}, err
	}
	lessons := m.learned()
	for {
		x := &exchange{model: m, description: d, lessons: lessons, route: lessons.route(d), req: req}
		reply, err := x.run(ctx, onDelta)
		if err == nil {
			m.succeeded(d, lessons)
			return reply, nil
		}
		if ctx.Err() != nil {
			return chat.Reply{}, ctx.Err()
		}
		if refused, ok := errors.AsType[*refusal](err); ok {
			if err = x.explain(ctx, refused); !x.spoke && x.adapt(refused, err, &lessons) {
				continue
			}
		}
		m.failed(err)
		return chat.Reply{}, err
	}
}

func (m *model) learned() lessons {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.lessons
}

// succeeded keeps the lessons only now that they are shown to be right.
func (m *model) succeeded(d *description, learned lessons) {
	m.mu.Lock()
	defer m.mu.Unlock()
	learned.noTools = m.lessons.noTools
	m.lessons = learned
	if d.unloaded && m.known == d {
		m.expires = time.Now()
	}
}

// failed drops what is known of the server, which may have been restarted with another model or window.
func (m *model) failed(err error) {
	if failure, ok := errors.AsType[*transient](err); ok && failure.patience == afterLimit {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.expires = time.Time{}
	switch {
	case errors.Is(err, chat.ErrNoTools):
		m.lessons.noTools = true
	case errors.Is(err, ErrUnreachable):
		m.lessons = lessons{}
	}
}
