package provider

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/oa/oa/models/chat"
)

// trailerWait is how long the usage and [DONE] may take once the finish reason has come.
const trailerWait = 2 * time.Second

// An exchange is one request and its response.
type exchange struct {
	*model
	*description
	lessons lessons
	route   route
	req     chat.Request
	// spoke is set once a piece of the reply has reached the caller.
	spoke bool
}

func (x *exchange) run(ctx context.Context, onDelta func(chat.Delta)) (chat.Reply, error) {
	// The connection outlives ctx by a moment, to be drained and used again.
	wire, hangUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { hangUp(ctx.Err()) })()
	first, next := x.limits()
	dog := newWatchdog(first, func() { hangUp(errSilent) })
	defer dog.stop()

	draft := newDraft(x.req, func(delta chat.Delta) {
		// A slow consumer is not a silent server.
		dog.stop()
		x.spoke = true
		onDelta(delta)
	})
	stream, err := x.open(wire)
	if err == nil {
		err = x.read(stream, draft, dog, next)
		if err == nil {
			go drain(stream, hangUp)
			return x.conclude(draft)
		}
		stream.Close()
	}
	silent := errors.Is(context.Cause(wire), errSilent)
	hangUp(nil)

	_, torn := errors.AsType[*tornError](err)
	switch {
	case ctx.Err() != nil:
		return chat.Reply{}, ctx.Err()
	case torn && draft.reason != "" && !errors.Is(err, errMalformed):
		return x.conclude(draft)
	case silent:
		return chat.Reply{}, &transient{patience: afterSilence, error: fmt.Errorf(
			"the model at %s went silent for %s; restart the server, or choose a smaller model with %s",
			x.URL, time.Since(dog.fed).Round(min(time.Second, x.options.Silence)), modelFlags)}
	case errors.Is(err, errWebPage):
		return chat.Reply{}, x.noAPI(errWebPage.Error())
	case torn:
		return chat.Reply{}, x.unfinished(draft, err)
	}
	return chat.Reply{}, err
}

func (x *exchange) open(ctx context.Context) (io.ReadCloser, error) {
	encode := x.openAIBody
	if x.route.ollama {
		encode = x.ollamaBody
	}
	req, err := x.newRequest(ctx, x.route.url, encode())
	if err != nil {
		return nil, err
	}
	resp, err := x.send(req)
	if err != nil {
		return nil, err
	}
	return resp.Body, nil
}

// read fills the draft until the server says that it is done.
func (x *exchange) read(stream io.Reader, draft *draft, dog *watchdog, pause time.Duration) error {
	decode := decodeOpenAI
	if x.route.ollama {
		decode = decodeOllama
	}
	events := newEventReader(stream, dog.alive)
	for !draft.done {
		event, err := events.next()
		if err != nil {
			return err
		}
		pieces, reason := draft.pieces, draft.reason
		if err := decode(event, draft); err != nil {
			return err
		}
		if draft.size > maxReply {
			return errTooLong
		}
		switch {
		case draft.pieces == pieces && draft.reason == reason:
		case draft.reason != "":
			dog.progress(min(pause, trailerWait))
		default:
			dog.progress(pause)
		}
	}
	return nil
}

// drain reads the end of a finished response, which frees its connection for the next request.
func drain(stream io.ReadCloser, hangUp context.CancelCauseFunc) {
	defer hangUp(nil)
	defer stream.Close()
	defer time.AfterFunc(time.Second, func() { hangUp(nil) }).Stop()
	_, _ = io.CopyN(io.Discard, stream, 64<<10)
}

func (x *exchange) conclude(draft *draft) (chat.Reply, error) {
	switch draft.reason {
	case "content_filter":
		return chat.Reply{}, fmt.Errorf("the content filter at %s stopped the reply; reword the request, or choose another model with %s", x.URL, modelFlags)
	case "error", "abort", "insufficient_system_resource":
		return chat.Reply{}, x.brokenOff(fmt.Errorf("its finish reason is %q", draft.reason))
	case "":
		if draft.pieces == 0 {
			return chat.Reply{}, x.unfinished(draft, io.EOF)
		}
	}
	return draft.reply()
}

// unfinished explains a stream that ended with no reason, which is also how LM Studio reports a full window.
func (x *exchange) unfinished(draft *draft, cause error) error {
	if !errors.Is(cause, io.EOF) {
		return x.brokenOff(cause)
	}
	if used := promptTokens(x.req) + draft.size/bytesPerToken; x.Window > 0 && used >= x.Window*9/10 && !x.route.ollama {
		return &chat.OverflowError{Window: x.Window, Detail: fmt.Sprintf(
			"the server ended its reply with no reason at about %d of %d tokens", used, x.Window)}
	}
	return x.brokenOff(errors.New("the server gave no finish reason"))
}
