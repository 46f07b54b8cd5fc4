package agent

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/models/chat"
)

// An ask shapes one request. The zero value is an ordinary round.
type ask struct {
	schema      json.RawMessage
	temperature *float64
	maxTokens   int
	// enough, when set, ends the reply as soon as it holds what was asked for.
	enough func(text string) bool
	// quiet keeps the reply from being shown as it arrives, because it is no answer to the user.
	quiet bool
}

// A reply is the model's answer, with any calls that it wrote as text taken out of the text.
type reply struct {
	chat.Reply
	// written is the reply as it arrived.
	written string
	// unfinished is set when a call was begun and could not be read.
	unfinished bool
}

// errStartOver means that the task or the way of calling tools has changed, so the turn picks its method again.
var errStartOver = errors.New("start over")

// maxRefits bounds how often one round is sent again after the server has shown its real window.
const maxRefits = 6

// request gets the next reply. It adapts to what the server reveals: a smaller window, no tools, no schemas.
func (t *turn) request(a ask) (reply, error) {
	refused := false
	for refits := 0; ; refits++ {
		req, err := t.fit(a, refused)
		if err != nil {
			return reply{}, err
		}
		size := t.conv.Size()
		r, err := t.stream(req, a)
		overflow, overflowed := errors.AsType[*chat.OverflowError](err)
		switch {
		case errors.Is(err, chat.ErrNoTools) && t.style == nativeStyle && toolCalls.Get(t.Settings) == auto:
			t.info.Tools = false
			// The model saw nothing, so the round is not spent.
			t.rounds--
			return reply{}, cmp.Or(t.refreeze(), errStartOver)
		case errors.Is(err, chat.ErrNoSchema) && !t.noSchema:
			t.noSchema = true
			continue
		case err == nil:
			if window := t.meter.observe(size, r.Usage); window > 0 {
				overflow, overflowed = &chat.OverflowError{Window: window}, true
			}
			t.fill()
		}
		if refused = overflowed; !overflowed {
			return r, err
		}
		if refits >= maxRefits {
			return reply{}, t.tooLarge()
		}
		if err := t.learnWindow(overflow, size, req.MaxTokens); err != nil {
			return reply{}, err
		}
		if overflow.Window == t.info.Window {
			if err := t.keepWindow(overflow.Window); err != nil {
				return reply{}, err
			}
		}
	}
}

// learnWindow believes the server's behaviour over what it advertised.
func (t *turn) learnWindow(overflow *chat.OverflowError, sent history.Size, replyTokens int) error {
	t.meter.calibrate(sent, overflow.Prompt)
	t.unshown = ""
	window := overflow.Window
	if tokens := t.meter.tokens(sent); window == 0 || t.info.Window > 0 && window >= t.info.Window && overflow.Prompt == 0 {
		// No numbers, or none that explain it: all that is known is that this much
		// was too much, and the room asked for the reply may be what was.
		window = max(tokens*3/4, (tokens+replyTokens)/2)
	}
	if t.info.Window > 0 && window >= t.info.Window {
		window = t.info.Window * 7 / 8
	}
	t.info.Window, t.meter.notBefore = window, 0
	t.emitText(EventRetry, fmt.Sprintf("The server holds only about %d tokens, so the request is being fitted to that.", window))
	if tierFor(tierName.Get(t.Settings), t.info).resultBytes < t.tier.resultBytes {
		return t.refreeze()
	}
	t.use(t.conv.Prefix())
	return nil
}

// keepWindow stores a window that the server has named, so that later turns need not run into it again. 0 forgets it.
func (t *turn) keepWindow(window int) error {
	prefix := t.conv.Prefix()
	if prefix.Window == window {
		return nil
	}
	prefix.Window = window
	return t.conv.Freeze(prefix)
}

// fit builds a request that leaves room in the window for a reply, compacting the history if it has to.
func (t *turn) fit(a ask, refused bool) (chat.Request, error) {
	req := chat.Request{Temperature: a.temperature, MaxTokens: t.tier.replyTokens, Think: think.Get(t.Settings)}
	if a.maxTokens > 0 {
		req.MaxTokens, req.Think = a.maxTokens, false
	}
	if !t.noSchema {
		req.Schema = a.schema
	}
	// A guide's question leans on the steps just before it, so it is compacted for only if it does not fit.
	entries := t.conv.Entries()
	guiding := (a.quiet || t.style == guidedStyle) && entries[len(entries)-1].Kind == history.Note
	if err := t.makeRoom(req.MaxTokens, !guiding, refused); err != nil {
		return req, err
	}
	if fill := t.fill(); fill.Window > 0 {
		req.MaxTokens = min(req.MaxTokens, (fill.Window-fill.Tokens)*9/10)
	}
	req.Messages, req.Tools = t.conv.Request(), t.conv.Prefix().Tools
	return req, nil
}

func (t *turn) tooLarge() error {
	// The user may now raise the window, and must not find the old one still believed.
	if err := t.keepWindow(0); err != nil {
		return err
	}
	return fmt.Errorf("the request needs about %d tokens and room for a reply, but the model's context window is %d tokens; "+
		"raise it (--context-tokens N, and on your own server its context size, such as llama-server -c N), "+
		"or shorten the task or the project's instructions", t.meter.tokens(t.conv.Size()), t.info.Window)
}

func (a *Agent) knows(name string) bool {
	_, err := a.tools.Find(name)
	return err == nil
}

func withIDs(calls []chat.Call) []chat.Call {
	for i := range calls {
		calls[i].ID = newCallID()
	}
	return calls
}

// newCallID has nine letters and digits, the one form that every server takes.
func newCallID() string { return strings.ToLower(rand.Text()[:9]) }
