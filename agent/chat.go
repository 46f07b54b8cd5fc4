package agent

import (
	"time"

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

// keepAnswer stores an answer for a chat, which is told from the store and not from the events.
func (t *turn) keepAnswer(answer string) error {
	if !t.hasChat() {
		return nil
	}
	return t.conv.KeepAnswer(t.Redact(answer))
}

// giveLeftAnswer finishes a chat's turn that a crash cut between its answer and its end.
// Asked to go on, the model would only say that it has answered, and the chat would never see how.
func (t *turn) giveLeftAnswer() (answer string, over bool, err error) {
	answer = t.conv.LeftAnswer()
	// A guide records replies that are no answer.
	led := t.style == guidedStyle && !t.Env.Sealed
	if answer == "" || !t.resumed || t.chat == "" || led || t.contradiction(answer) != "" {
		return "", false, nil
	}
	t.emitText(EventText, answer)
	if err := t.keepAnswer(answer); err != nil {
		return "", false, err
	}
	more, err := t.receive()
	return answer, err == nil && !more && t.close(), err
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
	case afar > 0 && t.hasChat():
		return afar
	case approvalTimeout.Source(t.Settings).Layer == config.FromDefault:
		return max(atDesk, afar)
	}
	return atDesk
}
