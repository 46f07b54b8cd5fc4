package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// pullSilence allows for the checksum of a large model, during which Ollama says nothing.
const pullSilence = 10 * time.Minute

// A Progress is the state of a pull. The sizes add up the layers named so far.
type Progress struct {
	Status           string
	Completed, Total int64
}

// Pull has an Ollama server download a model, which resumes where an earlier
// pull stopped. onProgress may be nil.
func Pull(ctx context.Context, client *http.Client, endpoint Endpoint, name string, onProgress func(Progress)) error {
	s, err := newServer(client, endpoint)
	if err != nil {
		return err
	}
	if s.Backend != "" && s.Backend != Ollama {
		return fmt.Errorf("only Ollama can pull a model; load %s with the tools of the server at %s", name, s.URL)
	}
	wire, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	dog := newWatchdog(pullSilence, func() { hangUp(errSilent) })
	defer dog.stop()
	err = s.pull(wire, name, func(progress Progress) {
		dog.progress(pullSilence)
		if onProgress != nil {
			onProgress(progress)
		}
	})
	refused, isRefusal := errors.AsType[*refusal](err)
	switch {
	case err == nil, errors.Is(err, ErrUnreachable):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case !isRefusal:
		return fmt.Errorf("the pull of %s broke off; run it again to resume", name)
	case refused.lacksModel() || strings.Contains(refused.words(), "file does not exist"):
		return fmt.Errorf("%w: Ollama's library has no %q; check its name and tag", ErrNoModel, name)
	case refused.status/100 == 3 || refused.status/100 == 4:
		return fmt.Errorf("pull %s: %w", name, s.explainStatus(refused))
	}
	return fmt.Errorf("pull %s: %s; check the network and the free disk space of %s, then run it again to resume", name, s.scrub(refused.message), s.URL)
}

func (s *server) pull(ctx context.Context, name string, report func(Progress)) error {
	req, err := s.newRequest(ctx, s.root+"/api/pull", body{append(appendJSON([]byte(`{"model":`), name), '}')})
	if err != nil {
		return err
	}
	resp, err := s.send(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	type layer struct{ Completed, Total count }
	layers := map[string]layer{}
	var last Progress
	for events := newEventReader(resp.Body, func() {}); last.Status != "success"; {
		event, err := events.next()
		if err != nil {
			return err
		}
		var line struct {
			Status, Digest string
			Error          json.RawMessage
			layer
		}
		if err := json.Unmarshal(event, &line); err != nil {
			return err
		}
		if present(line.Error) {
			return parseRefusal(event)
		}
		if line.Digest != "" {
			layers[line.Digest] = line.layer
		}
		now := Progress{Status: s.scrub(line.Status)}
		for _, l := range layers {
			now.Completed += int64(l.Completed)
			now.Total += int64(l.Total)
		}
		// Ollama repeats its last line while a download is stuck.
		if now != last {
			report(now)
		}
		last = now
	}
	return nil
}
