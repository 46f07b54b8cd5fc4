package provider

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"
)

// discoveryPatience is short because a port that does not answer delays a first start.
const discoveryPatience = time.Second

// Recognise cleans a pasted URL, finds out what serves it and tests the key.
// It returns the endpoint to save and the provider's name for people. Where a
// list of models proves too little, it sends a chat request for one token.
func Recognise(ctx context.Context, client *http.Client, pasted, key string) (Endpoint, string, error) {
	s, err := newServer(client, Endpoint{URL: pasted, Key: key})
	if err != nil {
		return Endpoint{}, "", err
	}
	found := s.survey(ctx)
	switch {
	case !found.listed && errors.Is(found.listErr, ErrUnreachable):
		err = found.listErr
	case !found.listed || found.locked || s.hosted():
		found.backend, err = s.knock(ctx, found)
	}
	if ctx.Err() != nil {
		return Endpoint{}, "", ctx.Err()
	}
	if err != nil {
		return Endpoint{}, "", err
	}
	endpoint := Endpoint{Backend: found.backend, URL: s.URL, Key: s.Key}
	if endpoint.Backend == Ollama {
		endpoint.URL = s.root
	}
	return endpoint, found.product, nil
}

// knock finds the chat route. A complaint about the request, such as that the
// model is unknown, shows that the route and the key are right.
func (s *server) knock(ctx context.Context, found survey) (Backend, error) {
	const hello = `{"model":"` + anyModel + `","messages":[{"role":"user","content":"Hi"}],"max_tokens":1,"stream":true}`
	ctx, cancel := context.WithTimeout(ctx, 4*s.patience)
	defer cancel()
	said := ""
	for _, route := range s.routes(found) {
		backend := found.backend
		if route.ollama {
			backend = Ollama
		}
		err := s.firstEvent(ctx, route.url, body{[]byte(hello)})
		refused, isRefusal := errors.AsType[*refusal](err)
		_, torn := errors.AsType[*tornError](err)
		switch {
		case err == nil:
			return backend, nil
		case ctx.Err() != nil:
			return "", s.noAnswer()
		case torn:
			said = "its answer is not a model's"
		case !isRefusal:
			return "", err
		case refused.lacksRoute():
			said = http.StatusText(refused.status)
		default:
			err = s.explainStatus(refused)
			understood := refused.lacksModel() || refused.loading() ||
				refused.status == http.StatusBadRequest || refused.status == http.StatusUnprocessableEntity
			if understood && !errors.Is(err, ErrKey) {
				return backend, nil
			}
			return "", err
		}
	}
	return "", s.noAPI(said)
}

func (s *server) firstEvent(ctx context.Context, address string, content body) error {
	req, err := s.newRequest(ctx, address, content)
	if err != nil {
		return err
	}
	resp, err := s.send(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = newEventReader(resp.Body, func() {}).next()
	return err
}

// DefaultAddresses lists where local servers listen unless told otherwise, the preferred first.
func DefaultAddresses() []string {
	return []string{
		"127.0.0.1:11434", // Ollama
		"127.0.0.1:8080",  // llama-server, llamafile, LocalAI
		"127.0.0.1:9931",  // newer llama-server builds
		"127.0.0.1:1234",  // LM Studio
		"127.0.0.1:8000",  // vLLM
		"127.0.0.1:1337",  // Jan
		"127.0.0.1:5001",  // KoboldCpp
		"127.0.0.1:30000", // SGLang
	}
}

// A Found is a running server.
type Found struct {
	Endpoint Endpoint
	// Provider is its name for people.
	Provider string
	Models   []Listed
	// Locked is set for a server that wants a key. Only its URL is known.
	Locked bool
}

// Discover probes the addresses side by side, with no key and no chat request.
// It returns the servers that run, in the addresses' order, up to the first for
// which enough is true: the rest are not waited for.
func Discover(ctx context.Context, client *http.Client, addresses []string, enough func(Found) bool) []Found {
	var probes sync.WaitGroup
	defer probes.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make([]chan *Found, len(addresses))
	for i, address := range addresses {
		results[i] = make(chan *Found, 1)
		probes.Go(func() { results[i] <- look(ctx, client, address) })
	}
	var running []Found
	for _, result := range results {
		if found := <-result; found != nil {
			if running = append(running, *found); enough(*found) {
				break
			}
		}
	}
	return running
}

func look(ctx context.Context, client *http.Client, address string) *Found {
	s, err := newServer(client, Endpoint{URL: address})
	if err != nil {
		return nil
	}
	s.patience = discoveryPatience
	found := s.survey(ctx)
	switch refused, ok := errors.AsType[*refusal](found.listErr); {
	case found.locked, !found.listed && ok && refused.status == http.StatusUnauthorized:
		return &Found{Endpoint: Endpoint{URL: s.URL}, Locked: true}
	case !found.listed:
		return nil
	}
	return &Found{Endpoint: Endpoint{Backend: found.backend, URL: s.URL}, Provider: found.product, Models: s.detailed(ctx, found)}
}
