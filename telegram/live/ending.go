package live

import (
	"strings"

	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/markup"
)

// Ending returns a turn's final text from its Fate alone: the answers, and why it stopped if it did not complete.
// It holds no call and no notice, so it suits every rank. It is "" for a turn that runs, or completed with nothing to say.
func Ending(fate desk.Fate) string {
	return paragraphs(append(answers(fate), verdict(fate.State, fate.Error)))
}

func answers(fate desk.Fate) (list []string) {
	for _, answer := range fate.Answers {
		list = append(list, strings.TrimRight(answer, " \t\r\n"))
	}
	return list
}

// reasonLength keeps a server's error page from filling the chat.
const reasonLength = 600

// verdict says why a turn did not complete.
func verdict(state desk.State, reason string) string {
	var head string
	switch state {
	case desk.Failed:
		head = "⚠️ **That failed.**"
	case desk.Stopped:
		return "⏹ **Stopped.**"
	case desk.Limit:
		head = "⏸ **Stopped at a limit.**"
	case desk.Interrupted:
		head = "⚠️ **Interrupted.**"
	default:
		return ""
	}
	return strings.TrimSpace(head + " " + Prose(sentence(reason), reasonLength))
}

// paragraphs joins Markdown texts so that a code block left open in one does not swallow the next.
func paragraphs(texts []string) string {
	var out string
	for _, text := range texts {
		switch {
		case strings.TrimSpace(text) == "":
		case out == "":
			out = text
		default:
			out = strings.TrimRight(markup.CloseFence(out), "\n") + "\n\n" + text
		}
	}
	return out
}
