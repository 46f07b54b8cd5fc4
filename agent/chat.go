package agent

import (
	"strings"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/config"
)

// chatCore returns the tools that a chat is shown from the start, beside the core.
func (t *turn) chatCore() []string {
	switch {
	case t.Env.Sealed:
		return []string{"web_search", "web_fetch", "memory_write"}
	case t.chat != "":
		return []string{"send_file"}
	}
	return nil
}

func (t *turn) sealedPrompt() []string {
	if t.Group {
		return []string{assets.Prompt("system-chat"), assets.Prompt("system-group")}
	}
	return []string{assets.Prompt("system-chat")}
}

func (t *turn) hasChat() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.fromChat
}

func (t *turn) toldFromStore() bool { return t.origin == policy.Schedule || t.hasChat() }

// keepAnswer stores an answer for a chat or a job, which is told from the store and not from the events. Mostly appendAnswer has done so.
func (t *turn) keepAnswer(answer string) error {
	if !t.toldFromStore() {
		return nil
	}
	return t.conv.KeepAnswer(t.Redact(answer))
}

// appendAnswer records a reply that calls nothing. If that settles the answer for a chat, no crash may come between the two.
func (t *turn) appendAnswer(reply history.Entry, answer string) error {
	if !t.toldFromStore() || t.contradiction(answer) != "" {
		return t.conv.Append(reply)
	}
	return t.conv.AppendAnswer(reply, t.Redact(strings.TrimSpace(answer)))
}

func (t *turn) afar() time.Duration {
	if t.Afar == nil {
		return 0
	}
	return t.Afar()
}

// patience is how long a question waits. A limit that the owner has set for the desk holds for the desk's tasks.
func (t *turn) patience() time.Duration {
	atDesk, afar := approvalTimeout.Get(t.Settings), t.afar()
	switch {
	case t.Patience > 0:
		return t.Patience
	case afar > 0 && t.hasChat():
		return afar
	case approvalTimeout.Source(t.Settings).Layer == config.FromDefault:
		return max(atDesk, afar)
	}
	return atDesk
}
