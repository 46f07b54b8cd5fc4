package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/models/chat"
)

// A view is the chain as messages. It is extended, not rebuilt, so a round
// costs the same however long the conversation is.
type view struct {
	messages []*chat.Message
	// rendered counts the entries that messages cover, and sent those that a request may have held.
	rendered, sent int
	size           Size
}

// Request returns the messages of the next request, with every call paired with its result.
func (c *Conversation) Request() []*chat.Message {
	c.render()
	c.view.sent = len(c.entries)
	return slices.Clip(c.view.messages)
}

// Holds reports whether the next request has a text in it.
func (c *Conversation) Holds(text string) bool {
	c.render()
	return slices.ContainsFunc(c.view.messages, func(m *chat.Message) bool { return strings.Contains(m.Text, text) })
}

// Size estimates the next request.
func (c *Conversation) Size() Size {
	c.render()
	return c.view.size
}

func (c *Conversation) render() {
	v := &c.view
	if v.messages == nil {
		v.add(&chat.Message{Role: chat.System, Text: c.prefix.System})
		for _, t := range c.prefix.Tools {
			v.size = v.size.plus(Measure(t.Name + " " + t.Description + string(t.Parameters)))
		}
		c.renderDropped()
	}
	for v.rendered < len(c.entries) {
		step := c.entries[v.rendered:stepEnd(c.entries, v.rendered)]
		v.rendered += len(step)
		c.renderStep(step)
	}
}

// leftOut is the preface of a compaction that has none of its own.
const leftOut = "[Earlier steps were left out to fit the context window.]"

// renderDropped skips the steps that are left out, and adds what stands for them.
func (c *Conversation) renderDropped() {
	v, t := &c.view, c.trim
	if t.DroppedTo == 0 {
		return
	}
	v.rendered, _ = c.find(t.DroppedTo + 1)
	v.say(cmp.Or(t.Preface, leftOut), nil)
	for _, id := range t.Kept {
		if at, found := c.find(id); found {
			c.renderStep(c.entries[at : at+1])
		}
	}
	if t.Account != "" {
		v.add(&chat.Message{Role: chat.Assistant, Text: t.Account})
	}
	if t.Bridge != "" {
		v.say(t.Bridge, nil)
	}
}

func (c *Conversation) renderStep(step []Entry) {
	switch first := c.trim.shown(step[0]); first.Kind {
	case Said, Note:
		c.view.say(first.Text, first.Images)
	case Reply:
		c.renderReply(first, step[1:])
	case Result:
		// A result with no call before it would make the server refuse the conversation.
	}
}

func (c *Conversation) renderReply(reply Entry, results []Entry) {
	v := &c.view
	textual := c.prefix.Textual() || reply.Written != ""
	if textual {
		v.add(&chat.Message{Role: chat.Assistant, Text: written(reply)})
	} else {
		v.add(&chat.Message{Role: chat.Assistant, Text: reply.Text, Calls: reply.Calls})
	}
	for _, call := range reply.Calls {
		result := c.trim.shown(resultOf(call, results))
		if textual {
			v.say(fmt.Sprintf("Result of %s:\n%s", call.Name, result.Text), result.Images)
		} else {
			v.add(&chat.Message{Role: chat.ToolRole, Text: result.Text, Images: result.Images, CallID: call.ID, CallName: call.Name})
		}
	}
}

// written returns a reply as text, spelling out calls that arrived in structure.
func written(reply Entry) string {
	if reply.Written != "" {
		return reply.Written
	}
	var text strings.Builder
	text.WriteString(reply.Text)
	for _, call := range reply.Calls {
		name, _ := json.Marshal(call.Name)
		fmt.Fprintf(&text, "\n<tool_call>{\"name\":%s,\"arguments\":%s}</tool_call>", name, call.Args)
	}
	return strings.TrimSpace(text.String())
}

func (v *view) add(m *chat.Message) {
	v.messages = append(v.messages, m)
	v.size = v.size.plus(measureMessage(m))
}

// say adds to the user's side, joining neighbours because many templates demand that roles alternate.
func (v *view) say(text string, images []chat.Image) {
	m := &chat.Message{Role: chat.User, Text: text, Images: images}
	last := v.messages[len(v.messages)-1]
	if last.Role != chat.User {
		v.add(m)
		return
	}
	v.size = v.size.plus(measureMessage(m))
	joined := &chat.Message{Role: chat.User, Text: last.Text + "\n\n" + text, Images: slices.Concat(last.Images, images)}
	// No request holds the message that is replaced: afterSent has put a reply after any that was sent.
	v.messages[len(v.messages)-1] = joined
}
