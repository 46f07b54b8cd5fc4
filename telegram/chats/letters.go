package chats

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/telegram/outbox"
)

// letter is oa's own words about a job. In a group it points at the job's message, so that all can see whom it is for.
func (j *job) letter(text string) outbox.Letter {
	letter := outbox.Letter{To: j.chat.place, Text: text, Form: outbox.Prose}
	if j.chat.group() {
		letter.ReplyTo = j.messageID()
	}
	return letter
}

func (j *job) markdown(text string) outbox.Letter {
	letter := j.letter(text)
	letter.Form = outbox.Markdown
	return letter
}

// pointing is letter for word that comes late, when the chat has moved on.
func (j *job) pointing(text string) outbox.Letter {
	letter := j.letter(text)
	letter.ReplyTo = j.messageID()
	return letter
}

// output is letter for a command's text, whose columns need a font of fixed width.
func (j *job) output(text string) outbox.Letter {
	letter := j.letter(text)
	if !j.isTask() && j.Command.Name == "diff" {
		// Its backticks are a file's.
		letter.Form = outbox.Plain
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.Contains(line, "  ") || strings.Contains(line, "\t") {
			letter.Form = outbox.Columns
		}
	}
	return letter
}

// reply ends a job with its letters.
func (e *engine) reply(j *job, letters ...outbox.Letter) {
	j.finish()
	e.post(j.chat, []*job{j}, letters...)
}

func failure(err error) string {
	text := err.Error()
	// A first word such as oa or telegram.admin is a name, and keeps its case.
	word, _, _ := strings.Cut(text, " ")
	if first, size := utf8.DecodeRuneInString(text); word != "" && word != "oa" && !strings.ContainsAny(word, "./_:") {
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	return "⚠️ " + text
}
