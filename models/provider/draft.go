package provider

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/oa/oa/models/chat"
)

const (
	maxReply = 16 << 20
	maxCalls = 128
)

var (
	errTooLong      = errors.New("the model's reply is over 16 MiB and was refused; ask for less at once, or choose another model with " + modelFlags)
	errTooManyCalls = errors.New("the model's reply has over 128 tool calls and was refused; ask for less at once, or choose another model with " + modelFlags)
)

// A draft is a reply as far as it has come.
type draft struct {
	req  chat.Request
	emit func(chat.Delta)

	text, reasoning strings.Builder
	tags            thinkTags
	calls           callList
	usage           chat.Usage
	// pieces counts the arrivals that added something, and size their bytes.
	pieces, size int
	reason       string
	// done is set when the server has said that nothing follows.
	done bool
}

func newDraft(req chat.Request, emit func(chat.Delta)) *draft {
	return &draft{req: req, emit: emit, calls: callList{tools: req.Tools}}
}

// grow counts n more bytes and reports whether there are any to pass on.
func (d *draft) grow(n int) bool {
	if n == 0 {
		return false
	}
	if d.reason == "stop" || d.reason == "tool_calls" {
		// The reason ended one call, not the reply.
		d.reason = ""
	}
	d.pieces++
	d.size += n
	return d.size <= maxReply
}

func (d *draft) addReasoning(piece string) {
	if d.grow(len(piece)) {
		d.show(piece, "")
	}
}

func (d *draft) addContent(piece string) {
	if d.grow(len(piece)) {
		d.show(d.tags.split(piece))
	}
}

func (d *draft) show(reasoning, text string) {
	if reasoning != "" {
		d.reasoning.WriteString(reasoning)
		d.emit(chat.Delta{Reasoning: reasoning})
	}
	if text != "" {
		d.text.WriteString(text)
		d.emit(chat.Delta{Text: text})
	}
}

// addCalls takes fragments of calls, or whole calls.
func (d *draft) addCalls(calls []wireCall, whole bool) error {
	for _, call := range calls {
		d.calls.add(call, whole)
		if len(d.calls.open) > maxCalls {
			return errTooManyCalls
		}
		if d.grow(len(call.Function.Name) + len(call.Function.Arguments)) {
			d.emit(chat.Delta{Progress: true})
		}
	}
	return nil
}

// finish notes a finish reason. Some servers give several, and a cut outweighs the rest.
func (d *draft) finish(reason string) {
	switch reason = strings.ToLower(reason); {
	case reason == "" || reason == "null" || d.reason == "length":
	case reason == "max_tokens" || reason == "model_length":
		d.reason = "length"
	default:
		d.reason = reason
	}
}

func (d *draft) reply() (chat.Reply, error) {
	d.show(d.tags.flush())
	reply := chat.Reply{Text: d.text.String(), Reasoning: d.reasoning.String(), Calls: d.calls.close(), Usage: d.usage}
	if len(reply.Calls) > maxCalls {
		return chat.Reply{}, errTooManyCalls
	}
	if reply.Reasoning == "" {
		reply.Reasoning, reply.Text = splitUnopenedThought(reply.Text)
	}
	reply.Cut = d.reason == "length" || d.cutInCall(reply.Calls)
	if d.reason == "tool_calls" && len(reply.Calls) == 0 && reply.Text == "" {
		return chat.Reply{}, &chat.BadCallError{Detail: "the server announced a call and sent none"}
	}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		if call.ID == "" || usesID(reply.Calls[:i], call.ID) || d.historyUsesID(call.ID) {
			call.ID = newCallID()
		}
		switch {
		case reply.Cut:
		case call.Name == "":
			return chat.Reply{}, &chat.BadCallError{Generated: call.Args, Detail: "the call names no tool"}
		case strings.TrimSpace(call.Args) == "":
			call.Args = "{}"
		}
	}
	return reply, nil
}

// cutInCall finds the cut that a server does not admit: it ends inside a call's
// arguments, with no reason or with every token spent.
func (d *draft) cutInCall(calls []chat.Call) bool {
	spent := d.req.MaxTokens > 0 && d.usage.Output >= d.req.MaxTokens
	if len(calls) == 0 || d.reason != "" && !spent {
		return false
	}
	args := calls[len(calls)-1].Args
	return (spent || args != "") && !json.Valid([]byte(args))
}

func (d *draft) historyUsesID(id string) bool {
	return slices.ContainsFunc(d.req.Messages, func(m *chat.Message) bool { return usesID(m.Calls, id) })
}

func usesID(calls []chat.Call, id string) bool {
	return slices.ContainsFunc(calls, func(call chat.Call) bool { return call.ID == id })
}

// newCallID returns nine letters and digits, the only form that Mistral's templates take.
func newCallID() string { return strings.ToLower(rand.Text()[:9]) }
